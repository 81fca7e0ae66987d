package causal.analysis.formats.data;

import static java.util.stream.Collectors.joining;

import causal.analysis.verdicts.StackGain;
import causal.analysis.views.CallTree;
import causal.analysis.views.Report;
import causal.analysis.views.Wording;
import causal.core.Location;
import causal.core.Stack;
import causal.core.TerminalText;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The sampled stacks for flame graphs: frames joined by semicolons, then a weight. */
public final class FoldedStacks {
    private FoldedStacks() {}

    /** What the width of a frame stands for. */
    public enum Weight {
        TIME,
        GAIN
    }

    public static void write(Report report, Weight weight, Writer out) throws IOException {
        if (weight == Weight.GAIN) writeGains(report, out);
        else writeTimes(report, out);
    }

    /** Viewers take only whole numbers. */
    static long partsPerMillion(double percent) {
        return Math.round(percent * 1e4);
    }

    private static void writeGains(Report report, Writer out) throws IOException {
        Map<String, Double> gains = new TreeMap<>();
        for (StackGain stack : report.stackGains()) {
            List<String> frames = CallTree.path(stack).stream()
                    .map(step -> step.isLine() ? report.names().brief(step.name()) : step.name())
                    .toList();
            gains.merge(fold(frames, stack.stack()), stack.gain(), Double::sum);
        }
        for (var line : gains.entrySet()) {
            long weight = partsPerMillion(line.getValue());
            if (weight > 0) out.write(line.getKey() + " " + weight + "\n");
        }
    }

    /** In microseconds of thread time. */
    private static void writeTimes(Report report, Writer out) throws IOException {
        Map<String, Double> nanosByLine = new TreeMap<>();
        report.sampled()
                .nanosByStack()
                .forEach((stack, nanos) -> nanosByLine.merge(fold(stack.frames(), stack), nanos, Double::sum));
        for (var line : nanosByLine.entrySet()) {
            out.write(line.getKey() + " " + Math.max(1, Math.round(line.getValue() / 1e3)) + "\n");
        }
    }

    private static String fold(List<String> outermostFirst, Stack stack) {
        List<String> frames = new ArrayList<>(outermostFirst);
        Location location = stack.location();
        if (frames.isEmpty()) frames.add(location == null ? "" : location.name());
        if (stack.activity() != Stack.Activity.RUNNING) frames.add("[" + Wording.key(stack.activity()) + "]");
        return frames.stream()
                .map(frame -> frame.isBlank()
                        ? "[unknown]"
                        : TerminalText.inert(frame).replace(';', ','))
                .collect(joining(";"));
    }
}
