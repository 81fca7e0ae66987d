package causal.analysis.estimation;

import causal.core.Stack;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A worker's stack in an OpenMP region lacks the functions that opened the region. They are taken from the thread that
 * did, so that a subtree holds its regions' whole work.
 */
public final class ParallelRegions {
    /** Compilers move a region's body into a function with such a name. */
    private static final Pattern OUTLINED = Pattern.compile("_omp_fn|omp_outlined");

    private static final Pattern RUNTIME = Pattern.compile("(?i)_*(gomp|kmp).*");

    /** By line, and by the outlined function for the lines that only workers were seen in. */
    private final Map<String, Opening> openings = new HashMap<>();

    private record Opening(List<String> frames, double nanos) {}

    public ParallelRegions(SampledTime sampled) {
        sampled.byStack().forEach((stack, spent) -> {
            int depth = depthIn(stack);
            if (depth < 0 || stack.location() == null || isWorkers(stack, depth)) return;
            for (String key : List.of(stack.location().name(), stack.frames().get(depth))) {
                openings.merge(
                        key,
                        new Opening(stack.frames().subList(0, depth), spent.nanos),
                        (one, other) -> one.nanos >= other.nanos ? one : other);
            }
        });
    }

    /** Where the outermost region's body is among the frames, or -1. */
    public static int depthIn(Stack stack) {
        for (int depth = 0; depth < stack.frames().size(); depth++) {
            String frame = stack.frames().get(depth);
            if (frame.contains("omp_") && OUTLINED.matcher(frame).find()) return depth;
        }
        return -1;
    }

    private static boolean isWorkers(Stack stack, int depth) {
        return stack.frames().subList(0, depth).stream()
                .allMatch(frame ->
                        Roles.isStartup(frame) || RUNTIME.matcher(frame).matches());
    }

    public List<String> framesOf(Stack stack) {
        int depth = openings.isEmpty() ? -1 : depthIn(stack);
        if (depth < 0 || stack.location() == null || !isWorkers(stack, depth)) return stack.frames();
        Opening opening = openings.getOrDefault(
                stack.location().name(), openings.get(stack.frames().get(depth)));
        return opening == null
                ? stack.frames()
                : Stream.concat(opening.frames.stream(), stack.frames().stream().skip(depth))
                        .toList();
    }
}
