package causal.experiments.sampling;

import causal.experiments.protocol.SampleRing;
import causal.experiments.system.ProcFiles;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Names the thread of a sample. Threads with one name get only a few numbers, so that a large pool adds few stacks. */
final class ThreadNames {
    private static final int NUMBERS = 8;
    private static final int MOST_REMEMBERED = 10_000;
    /** A thread may be named, or may exec, soon after its first sample. */
    private static final Set<Long> READ_AT_SAMPLES = Set.of(1L, 10L, 100L);

    /** A script may work for a while before it executes its service. */
    private static final int READ_EVERY_SAMPLES = 1000;

    record Names(String label, String process) {}

    private static final class Known {
        String name = "";
        Names names = new Names("", "unknown");
        long samples;
    }

    private final Map<Long, Known> threads = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();

    Names of(SampleRing.Sample sample) {
        if (threads.size() == MOST_REMEMBERED) threads.clear();
        if (counts.size() == MOST_REMEMBERED) counts.clear();
        Known thread = threads.computeIfAbsent((long) sample.pid() << Integer.SIZE | sample.tid(), id -> new Known());
        if (!READ_AT_SAMPLES.contains(++thread.samples) && thread.samples % READ_EVERY_SAMPLES != 0)
            return thread.names;
        String process = ProcFiles.read("/proc/" + sample.pid() + "/comm").strip();
        String name = read(sample, process);
        String label = thread.names.label();
        if (name.isEmpty() && label.isEmpty()) name = "thread";
        if (!name.isEmpty() && !name.equals(thread.name)) {
            thread.name = name;
            label = name + "#" + counts.merge(name, 1, (count, one) -> count % NUMBERS + one);
        }
        thread.names =
                new Names(label, process.isEmpty() ? thread.names.process() : ProcessNames.of(sample.pid(), process));
        return thread.names;
    }

    private static String read(SampleRing.Sample sample, String process) {
        if (sample.rank() >= 0) return sample.rank() < NUMBERS ? "rank " + sample.rank() : "other ranks";
        String own = ProcFiles.read("/proc/" + sample.pid() + "/task/" + sample.tid() + "/comm")
                .strip();
        // The members of a pool differ in a number.
        return own.isEmpty() || own.equals(process) ? process : own.replaceAll("[0-9]+", "N");
    }
}
