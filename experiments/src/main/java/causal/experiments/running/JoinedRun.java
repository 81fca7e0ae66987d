package causal.experiments.running;

import causal.experiments.cli.RunSettings;
import causal.experiments.joining.Greeting;
import causal.experiments.joining.Guest;
import causal.experiments.joining.Owner;
import causal.experiments.joining.Role;
import causal.experiments.joining.Welcome;
import causal.experiments.launch.Console;
import causal.experiments.launch.Executable;
import causal.experiments.launch.Preload;
import causal.experiments.launch.Starter;
import causal.experiments.recording.Summaries;
import causal.experiments.system.OwnUser;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One command of several that are profiled as one program. */
public final class JoinedRun {
    private final RunSettings settings;
    private final Starter starter;
    private final Console console;
    private final Summaries summaries;

    public JoinedRun(RunSettings settings, Starter starter, Console console, Summaries summaries) {
        this.settings = settings;
        this.starter = starter;
        this.console = console;
        this.summaries = summaries;
    }

    /** Returns the status of this command's own program. */
    public int perform() {
        try (Role role = Role.take(settings.join(), Greeting.of(settings, starter.environment()))) {
            return role instanceof Guest guest ? visit(guest) : host((Owner) role);
        }
    }

    private int host(Owner owner) {
        OwnUser.keepNewFilesPrivate();
        settings.output().closeToOtherUsers(OwnUser.id());
        try (var run =
                new ProfiledRun(settings, starter, console, summaries, parts -> new Guests(settings, owner, parts))) {
            console.note("this is the first command of " + settings.join() + ", so its options hold for all.");
            int status = run.perform().status();
            run.followDaemons(status);
            // Before the last guest returns, so that whatever runs next finds the profile whole.
            summaries.publish();
            owner.close();
            run.company.dismissLeavers();
            return status;
        }
    }

    private int visit(Guest guest) {
        CompletableFuture<Starter.Outcome> program = starter.run(settings.command(), changesFor(guest.welcome()));
        CompletableFuture<Void> left = program.thenRun(guest::leave);
        boolean wasSeenOff = false;
        for (Optional<List<String>> notes = guest.awaitFindings(); notes.isPresent(); notes = guest.awaitFindings()) {
            wasSeenOff = program.isDone();
            if ((wasSeenOff && program.join().startError() != 0) || starter.isGone()) continue;
            if (guest.welcome().address().isEmpty()) continue;
            notes.get().forEach(console::note);
            summaries.showOthers(guest.welcome().output());
        }
        if (!wasSeenOff) {
            console.note("the profiler of " + settings.join() + " has ended, so " + settings.programName()
                    + " runs on unprofiled.\n  The experiments until then are in " + journalOf(guest.welcome()) + ".");
        }
        left.join();
        Starter.Outcome outcome = program.join();
        if (outcome.startError() != 0)
            console.error(outcome.whyNotStarted(settings.command().get(0)));
        return outcome.status();
    }

    private List<String> changesFor(Welcome welcome) {
        var preload = new Preload(starter.environment(), settings);
        if (welcome.address().isEmpty()) {
            console.note(settings.programName() + " is not profiled: the time that -d gave " + settings.join()
                    + " is up.\n  End its other commands first, or choose another name.");
            return preload.changes();
        }
        console.note("joined " + settings.join() + ", whose profile is " + journalOf(welcome));
        List<String> overruled = welcome.overruledFlagsOf(settings);
        if (!overruled.isEmpty()) {
            console.note("ignored " + String.join(", ", overruled) + ": the options of the first command hold for all."
                    + "\n  A later one adds only --progress, --latency and a lower --max-slowdown.");
        }
        Executable executable = Executable.named(settings.command().get(0), starter.environment());
        executable.explain(settings.programName()).ifPresent(console::note);
        if (!executable.objectsToPreload()) preload.addShim(welcome.address());
        AutomaticPoints.offerTool(settings, preload);
        return preload.changes();
    }

    private static String journalOf(Welcome welcome) {
        return Summaries.nearby(welcome.output().journal());
    }
}
