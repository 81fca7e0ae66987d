package causal.experiments;

import causal.core.UserError;
import causal.experiments.cli.Invocation;
import causal.experiments.cli.RunSettings;
import causal.experiments.launch.Console;
import causal.experiments.launch.Ranks;
import causal.experiments.launch.Starter;
import causal.experiments.recording.Summaries;
import causal.experiments.running.AttachedRun;
import causal.experiments.running.JoinedRun;
import causal.experiments.running.ProfiledRun;
import causal.experiments.running.SelfCheck;
import causal.experiments.system.Libc;
import java.io.IOException;
import java.util.List;

/** The Java half of {@code rocprof-sys-causal}, which the starter runs beside the program. */
public final class Driver {
    private Driver() {}

    public static void main(String[] args) throws IOException {
        Libc.loadInBackground();
        Starter starter = Starter.connect();
        Console console = new Console(starter, 0, true);
        int status = 1;
        try {
            Invocation invocation =
                    Invocation.parse(starter.words(), Ranks.settingsIn(starter.environment()), starter.pid());
            console = new Console(starter, invocation.verbosity(), invocation.monochrome());
            status = perform(invocation, starter, console);
        } catch (UserError e) {
            console.error(String.valueOf(e.getMessage()));
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            console.defect(e);
            status = starter.awaitProgram().orElse(1);
        }
        starter.exit(status);
        System.exit(0);
    }

    private static int perform(Invocation invocation, Starter starter, Console console) {
        if (invocation.textToPrint().isPresent()) {
            starter.print(invocation.textToPrint().get());
            return 0;
        }
        boolean speaks = starter.standing() != Starter.Standing.INNER;
        if (speaks) invocation.notes().forEach(console::note);
        if (invocation.selfCheck()) return new SelfCheck(starter, console).perform();

        List<RunSettings> runs = invocation.runs();
        Ranks.requireOneRun(starter, runs.size());
        var summaries = new Summaries(console);
        int status = 0;
        try {
            for (int i = 0; i < runs.size(); i++) {
                if (runs.size() > 1) console.note("run %d of %d".formatted(i + 1, runs.size()));
                if (runs.get(i).enabled() && !runs.get(i).join().isEmpty())
                    return new JoinedRun(runs.get(i), starter, console, summaries).perform();
                if (runs.get(i).pid() != 0) {
                    if (!AttachedRun.perform(runs.get(i), starter, console, summaries)) break;
                    continue;
                }
                try (var run = new ProfiledRun(runs.get(i), starter, console, summaries)) {
                    ProfiledRun.Result result = run.perform();
                    if (status == 0) status = result.status();
                    if (result.endsList()) break;
                    if (i == runs.size() - 1) run.followDaemons(status);
                    // Later runs with other flags still have something to find out.
                    while (result.settled() && i + 1 < runs.size() && repeats(runs.get(i), runs.get(i + 1))) i++;
                }
            }
        } finally {
            if (speaks) summaries.publish();
        }
        return status;
    }

    private static boolean repeats(RunSettings run, RunSettings next) {
        return run.scope().equals(next.scope())
                && (run.endToEnd() || run.speedups().equals(next.speedups()));
    }
}
