package causal.experiments.running;

import causal.experiments.cli.RunSettings;
import causal.experiments.launch.Console;
import causal.experiments.launch.Starter;
import causal.experiments.recording.Summaries;

public final class AttachedRun {
    private AttachedRun() {}

    public static boolean perform(RunSettings settings, Starter starter, Console console, Summaries summaries) {
        throw new UnsupportedOperationException();
    }
}
