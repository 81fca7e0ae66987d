package causal.experiments.attaching;

import causal.experiments.launch.Preload;
import causal.experiments.system.ProcFiles;
import causal.shim.Layout;
import com.sun.jna.Native;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a process's seccomp filters leave to the profiler. A filter may kill, so it is asked before any call is made. */
final class Sandbox {
    private static final int PERF_EVENT_OPEN = 298;
    private static final int FILTER_STEP_BYTES = 8;
    /** The calls of the borrowed thread, of the loader, and those without which the shim can do nothing. */
    private static final Map<Integer, String> NEEDED = Map.ofEntries(
            Map.entry(0, "read"),
            Map.entry(3, "close"),
            Map.entry(5, "fstat"),
            Map.entry(9, "mmap"),
            Map.entry(10, "mprotect"),
            Map.entry(11, "munmap"),
            Map.entry(12, "brk"),
            Map.entry(13, "rt_sigaction"),
            Map.entry(14, "rt_sigprocmask"),
            Map.entry(15, "rt_sigreturn"),
            Map.entry(17, "pread64"),
            Map.entry(25, "mremap"),
            Map.entry(39, "getpid"),
            Map.entry(47, "recvmsg"),
            Map.entry(53, "socketpair"),
            Map.entry(98, "getrusage"),
            Map.entry(186, "gettid"),
            Map.entry(202, "futex"),
            Map.entry(217, "getdents64"),
            Map.entry(222, "timer_create"),
            Map.entry(223, "timer_settime"),
            Map.entry(226, "timer_delete"),
            Map.entry(228, "clock_gettime"),
            Map.entry(257, "openat"),
            Map.entry(262, "newfstatat"));

    private Sandbox() {}

    /** {@code ownList} is of the calls that the profiler's own filter forbids, as the starter has found them. */
    static synchronized BitSet forbiddenCalls(int pid, Tracee tracee, String ownList) {
        var forbidden = new BitSet();
        if (!ProcFiles.status(pid, "Seccomp").equals("2")) return forbidden;
        Optional<List<byte[]>> filters = tracee.seccompFilters();
        if (filters.isEmpty()) return guessed(pid, ownList);
        for (byte[] filter : filters.get()) {
            for (int call = 0; call < Layout.SYSTEM_CALLS; call++) {
                int verdict = Rule.filter_verdict(filter, filter.length / FILTER_STEP_BYTES, call);
                if (verdict != Layout.CALL_ALLOWED) forbidden.set(call);
                if (verdict == Layout.CALL_FATAL && NEEDED.containsKey(call))
                    throw new Refusal(
                            "its seccomp filter might kill it for calling " + NEEDED.get(call),
                            "Allow that call, or turn its sandbox off while you profile.");
            }
        }
        return forbidden;
    }

    /** A container's filter only fails calls. It is the one that the profiler has too, or the only one in a container. */
    private static BitSet guessed(int pid, String ownList) {
        int self = (int) ProcessHandle.current().pid();
        String count = ProcFiles.status(pid, "Seccomp_filters");
        boolean isContainers = ProcFiles.sharesNamespace(pid, "pid")
                ? ProcFiles.status(self, "Seccomp").equals("2")
                        && count.equals(ProcFiles.status(self, "Seccomp_filters"))
                : count.equals("1");
        if (!isContainers) {
            throw new Refusal(
                    "it has a seccomp filter that might kill it for the profiler's calls, and only root may read that",
                    "Run the profiler as root, outside any container, or " + Obstacles.LAUNCH_IT);
        }
        var forbidden = new BitSet();
        for (int call = 0; call < 4 * ownList.length(); call++)
            forbidden.set(call, (Character.digit(ownList.charAt(call / 4), 16) >> (call % 4) & 1) != 0);
        if (!ProcFiles.sharesNamespace(pid, "pid")) forbidden.set(PERF_EVENT_OPEN);
        return forbidden;
    }

    private static final class Rule {
        static {
            Native.register(
                    Rule.class,
                    Preload.installed("librocprof-sys-causal-attribution.so").toString());
        }

        static native int filter_verdict(byte[] steps, int length, int call);
    }
}
