package causal.experiments.sampling;

import java.util.HashMap;
import java.util.Map;

/**
 * Names a runtime's own thread, such as a goroutine, by the function that it started with. The threads that carry it say
 * nothing of what it does.
 */
final class TaskNames {
    private static final int NUMBERS = 8;
    private static final int MOST_REMEMBERED = 100_000;

    private record Task(int pid, int number, String routine) {}

    private final Map<Task, String> labels = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();

    String labelOf(int pid, int number, String routine) {
        if (labels.size() == MOST_REMEMBERED) labels.clear();
        return labels.computeIfAbsent(
                new Task(pid, number, routine),
                task -> routine + "#" + counts.merge(routine, 1, (count, one) -> count % NUMBERS + one));
    }
}
