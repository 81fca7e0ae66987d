package causal.experiments.recording;

import causal.analysis.formats.terminal.Summary;
import causal.core.NativePaths;
import causal.core.Profile;
import causal.core.UserError;
import causal.core.format.FileErrors;
import causal.core.format.OutputFiles;
import causal.core.format.Profiles;
import causal.experiments.cli.RunSettings;
import causal.experiments.launch.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What follows the runs: the exports, the first findings, and where to read on. */
public final class Summaries {
    private static final int FINDINGS = 3;

    public final Backlog backlog;

    private final Console console;
    private final Map<OutputFiles, Boolean> hasSamples = new LinkedHashMap<>();
    /** How long each journal was when it was last published, so that nothing is said twice. */
    private final Map<OutputFiles, Long> publishedBytes = new HashMap<>();

    public Summaries(Console console) {
        this.console = console;
        backlog = new Backlog(console);
    }

    public void add(RunSettings settings, String runId, boolean sampled, boolean isFinal) {
        hasSamples.merge(settings.output(), sampled, Boolean::logicalOr);
        if (!isFinal || settings.cozOutput().isEmpty()) return;
        Path profile = settings.cozOutput().get();
        try {
            settings.output().appendCoz(runId, profile, settings.cozJsonLines());
        } catch (IOException e) {
            complain(profile, e, settings.output());
        }
    }

    /** While the program runs on. */
    public void showSoFar(OutputFiles files) {
        publish(files, true, true);
    }

    /** From a journal that another driver writes and exports. */
    public void showOthers(OutputFiles files) {
        publish(files, true, false);
    }

    public void publish() {
        backlog.finish();
        hasSamples.forEach((files, sampled) -> publish(files, sampled, true));
        hasSamples.clear();
    }

    private void publish(OutputFiles files, boolean sampled, boolean exports) {
        long bytes = journalBytes(files);
        if (bytes == 0 || bytes == publishedBytes.getOrDefault(files, 0L)) return;
        try {
            boolean isExported = exports && export(files);
            publishedBytes.put(files, journalBytes(files));
            if (!sampled || console.isSilent()) return;
            Profile latest = Profiles.lastCommand(Profiles.newestBuild(Profiles.read(List.of(files.journal()))));
            console.report("\n" + Summary.topFindings(latest, FINDINGS, console.hasColour()) + "\n");
            if (isExported) console.note("wrote " + nearby(files.json()) + "\n  and " + nearby(files.coz()));
            console.note("for the whole report, run\n  rocprof-sys-causal-report " + quoted(nearby(files.journal())));
        } catch (UserError e) {
            console.error(String.valueOf(e.getMessage()));
        }
    }

    private static long journalBytes(OutputFiles files) {
        try {
            return Files.size(files.journal());
        } catch (IOException e) {
            return 0;
        }
    }

    private boolean export(OutputFiles files) {
        try {
            for (Path kept : files.export()) {
                console.note(
                        "a file that was not exported from this journal was in the way, and is now\n  " + nearby(kept));
            }
            return true;
        } catch (IOException e) {
            complain(files.coz(), e, files);
            return false;
        }
    }

    private void complain(Path file, IOException cause, OutputFiles files) {
        console.error("cannot write " + nearby(file) + ": " + FileErrors.reason(cause) + ".\n  What was recorded is in "
                + nearby(files.journal()) + ", which rocprof-sys-causal-report reads.");
    }

    /** Relative to the current folder, if it lies below that. */
    public static String nearby(Path file) {
        Path here = NativePaths.named("").toAbsolutePath();
        return NativePaths.text(file.startsWith(here) ? here.relativize(file) : file);
    }

    private static String quoted(String word) {
        return word.matches("[\\w/.][\\w/.+-]*")
                ? word
                : "'" + (word.startsWith("-") ? "./" : "") + word.replace("'", "'\\''") + "'";
    }
}
