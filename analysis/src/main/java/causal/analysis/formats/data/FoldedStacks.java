package causal.analysis.formats.data;

import static java.util.stream.Collectors.joining;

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

/** The sampled stacks for flame graphs: frames joined by semicolons, then microseconds of thread time. */
public final class FoldedStacks {
    private FoldedStacks() {}

    public static void write(Report report, Writer out) throws IOException {
        Map<String, Double> nanosByLine = new TreeMap<>();
        report.sampled().nanosByStack().forEach((stack, nanos) -> nanosByLine.merge(fold(stack), nanos, Double::sum));
        for (var line : nanosByLine.entrySet()) {
            out.write(line.getKey() + " " + Math.max(1, Math.round(line.getValue() / 1e3)) + "\n");
        }
    }

    private static String fold(Stack stack) {
        List<String> frames = new ArrayList<>(stack.frames());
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
