package causal.experiments.running;

import causal.experiments.cli.RunSettings;
import causal.experiments.joining.Guest;
import causal.experiments.joining.Owner;
import causal.experiments.joining.Role;
import causal.experiments.launch.Console;
import causal.experiments.launch.Executable;
import causal.experiments.launch.Preload;
import causal.experiments.launch.Starter;
import causal.experiments.recording.Summaries;

/** One command of several that are profiled as one program. */
public final class JoinedRun {
    private JoinedRun() {}

    /** Returns the program's status. */
    public static int perform(RunSettings settings, Starter starter, Console console, Summaries summaries) {
        try (Role role = Role.take(settings)) {
            if (role instanceof Guest guest) return visit(guest, settings, starter, console, summaries);
            try (var run = new ProfiledRun(settings, starter, console, summaries, (Owner) role)) {
                int status = run.perform().status();
                run.followDaemons(status);
                return status;
            }
        }
    }

    private static int visit(Guest guest, RunSettings settings, Starter starter, Console console, Summaries summaries) {
        if (guest.hasOtherOptions(settings)) {
            console.note("the first command of " + settings.join() + " had other options, and they hold for all."
                    + "\n  A later command adds only its --progress and --latency.");
        }
        var preload = new Preload(starter.environment(), settings);
        String program = settings.command().get(0);
        if (!Executable.named(program, starter.environment()).objectsToPreload())
            preload.addShim(guest.welcome().address());
        AutomaticPoints.offerTool(settings, preload);
        Starter.Outcome outcome =
                starter.run(settings.command(), preload.changes()).join();
        if (outcome.startError() != 0) console.error(outcome.whyNotStarted(program));
        else summaries.showSoFar(guest.welcome().output());
        return outcome.status();
    }
}
