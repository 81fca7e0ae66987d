package causal.experiments.sampling;

import java.util.HashMap;
import java.util.Map;

/**
 * Names a runtime's own thread, such as a goroutine, by the function that it started with. The threads that carry it say
 * nothing of what it does. Where many share that function, it is the carriers that set their pace and tell them apart.
 */
final class TaskNames {
    private static final int FEW = 4;
    private static final int MOST_REMEMBERED = 10_000;

    private record Task(int pid, int number) {}

    private final Map<String, Map<Task, Integer>> byRoutine = new HashMap<>();

    String labelOf(int pid, int tid, int number, String routine) {
        if (byRoutine.size() == MOST_REMEMBERED) byRoutine.clear();
        Map<Task, Integer> tasks = byRoutine.computeIfAbsent(routine, first -> new HashMap<>());
        if (tasks.size() <= FEW) tasks.putIfAbsent(new Task(pid, number), tasks.size() + 1);
        Integer own = tasks.size() <= FEW ? tasks.get(new Task(pid, number)) : null;
        return routine + "#" + (own != null ? own : FEW + 1 + Math.floorMod(tid, FEW));
    }
}
