package causal.experiments.cli;

import causal.core.NativePaths;
import causal.core.format.OutputFiles;
import java.nio.file.Path;

/** Puts together {@code PATH/[TIME/][PREFIX]causal/NAME[-PID]}. */
final class OutputLocation {
    private OutputLocation() {}

    /** A stamped output gets its time folder and process id unless the user turned them off. */
    static OutputFiles of(Values values, Placeholders placeholders, boolean stamped, long pid) {
        String path = placeholders.inPath(values.text(Setting.OUTPUT_PATH));
        if (path.startsWith("~/") && !values.variable("HOME").isEmpty()) {
            path = values.variable("HOME") + path.substring(1);
        }
        var folder = new StringBuilder(path.isEmpty() ? "." : path).append('/');
        if (isOn(values, Setting.TIME_OUTPUT, stamped))
            folder.append(placeholders.launchTime()).append('/');
        folder.append(placeholders.inPath(values.text(Setting.OUTPUT_PREFIX))).append("causal/");

        Value given = values.value(Setting.OUTPUT_NAME);
        String name = placeholders.inPath(given.text()).replaceFirst("\\.(txt|json|xml|coz|jsonl)$", "");
        if (name.isEmpty() || name.endsWith("/") || name.matches("(?s)[/.].*|.*/\\..*")) {
            throw given.invalid("Give a name such as 'before', and choose the folder with ROCPROFSYS_OUTPUT_PATH.");
        }
        int slash = name.lastIndexOf('/');
        Path files = Text.path(folder + name.substring(0, slash + 1));
        String base = NativePaths.text(Text.path(name).getFileName());
        return new OutputFiles(files, isOn(values, Setting.USE_PID, stamped) ? base + "-" + pid : base);
    }

    private static boolean isOn(Values values, Setting setting, boolean standard) {
        return values.isGiven(setting) ? values.isOn(setting) : standard;
    }
}
