package causal.analysis.estimation;

import causal.core.Stack;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Groups threads by what they do. Threads with one name are told apart by the outermost function in which one spends
 * nearly all its time and the others do not.
 */
public final class Roles {
    private static final Pattern STARTUP = Pattern.compile("_start|__libc_start.*|start_thread|_*clone3?|thread_start");
    private static final int OUTER_FRAMES = 12;
    private static final double TRUNK_SHARE = 0.8;
    private static final double SHARING_SHARE = 0.3;

    private static final class Sampled {
        final Map<String, Double> nanosIn = new LinkedHashMap<>();
        double nanos;

        boolean spends(double share, String function) {
            return nanosIn.getOrDefault(function, 0.0) >= share * nanos;
        }
    }

    private final Map<String, String> roles = new HashMap<>();

    public Roles(SampledTime sampled) {
        Map<String, Map<String, Sampled>> byName = new HashMap<>();
        sampled.byStack().forEach((stack, spent) -> {
            String label = stack.setting().thread();
            if (label.isEmpty()) return;
            Sampled thread = byName.computeIfAbsent(
                            label.substring(0, Math.max(0, label.lastIndexOf('#'))), name -> new HashMap<>())
                    .computeIfAbsent(label, first -> new Sampled());
            thread.nanos += spent.nanos;
            stack.frames().stream()
                    .limit(OUTER_FRAMES)
                    .distinct()
                    .forEach(frame -> thread.nanosIn.merge(frame, spent.nanos, Double::sum));
        });
        byName.forEach((name, threads) -> {
            Map<String, String> functions = new HashMap<>();
            threads.forEach((label, thread) -> functions.put(label, ownFunction(thread, threads.values())));
            boolean differ = Set.copyOf(functions.values()).size() > 1;
            functions.forEach((label, function) ->
                    roles.put(label, differ && !function.isEmpty() ? name + ": " + function : name));
        });
    }

    /** That the C library calls main, or a thread's routine, is no news. */
    public static boolean isStartup(String function) {
        return STARTUP.matcher(function).matches();
    }

    private static String ownFunction(Sampled thread, Collection<Sampled> namesakes) {
        return thread.nanosIn.keySet().stream()
                .filter(function -> thread.spends(TRUNK_SHARE, function) && !isStartup(function))
                .min(Comparator.comparingLong(function -> namesakes.stream()
                        .filter(other -> other.spends(SHARING_SHARE, function))
                        .count()))
                .orElse("");
    }

    /** Empty where the profile does not name threads. */
    public String of(Stack stack) {
        return roles.getOrDefault(stack.setting().thread(), "");
    }

    /** A large pool counts for fewer than it has. */
    public int threadsIn(String role) {
        return Collections.frequency(roles.values(), role);
    }
}
