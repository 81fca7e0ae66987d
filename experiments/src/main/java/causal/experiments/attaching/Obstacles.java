package causal.experiments.attaching;

import causal.experiments.launch.Executable;
import causal.experiments.system.ProcFiles;
import causal.experiments.system.ProcessStatus;
import com.sun.jna.Platform;
import java.nio.file.Path;
import java.util.List;

/** Names what stands in the way of attaching. The kernel gives one error for a dozen settings. */
final class Obstacles {
    static final String LAUNCH_IT = "start the program under the profiler: rocprof-sys-causal -- COMMAND.";

    private static final int CAP_SYS_PTRACE = 19;
    private static final int SELF = (int) ProcessHandle.current().pid();

    private Obstacles() {}

    /** Those that show without touching the process. */
    static void refuseKnown(int pid) {
        if (ProcessStatus.of(pid).isEmpty()) throw Refusal.ended();
        if (Platform.isARM()) throw new Refusal("attaching works only on x86-64", "Instead, " + LAUNCH_IT);
        Executable kind = Executable.of(Path.of("/proc/" + pid + "/exe"));
        if (kind == Executable.STATIC_GO || kind == Executable.GO_WITHOUT_CGO)
            throw new Refusal("it is a Go program without cgo", Executable.GO_REMEDY);
        if (!ProcFiles.status(pid, "TracerPid").matches("0?")) return;
        if (ProcessStatus.isStopped(pid))
            throw new Refusal("it is stopped", "Let it run again with kill -CONT " + pid + ".");
        if (ProcFiles.status(pid, "Seccomp").equals("1"))
            throw new Refusal("it runs in seccomp's strict mode", "Turn its sandbox off while you profile.");
        if (ProcFiles.status(pid, "x86_Thread_features").contains("shstk"))
            throw new Refusal("it has a shadow stack", "Instead, " + LAUNCH_IT);
        String clocks = ProcFiles.read("/proc/" + pid + "/timens_offsets");
        if (!clocks.isEmpty() && !clocks.equals(ProcFiles.read("/proc/self/timens_offsets")))
            throw new Refusal(
                    "its time namespace shifts the clock",
                    "Run the profiler there too, with nsenter --time --target " + pid + ".");
    }

    /** A thread that is on its way out cannot be traced any more. */
    static boolean isEnding(int pid, int tid) {
        return ProcFiles.read("/proc/" + pid + "/task/" + tid + "/statm").matches("(?s)|0 .*");
    }

    static Refusal toTracing(int pid) {
        if (ProcessStatus.of(pid).isEmpty()) return Refusal.ended();
        for (int tid : ProcFiles.threads(pid)) {
            String tracer = ProcFiles.status(tid, "TracerPid");
            if (!tracer.matches("0?"))
                return new Refusal("process " + tracer + " is already tracing it", "Detach that debugger first.");
        }
        String scope = ProcFiles.read("/proc/sys/kernel/yama/ptrace_scope").strip();
        if (scope.equals("3"))
            return refused("kernel.yama.ptrace_scope is 3", "Only a reboot resets that. Until then, " + LAUNCH_IT);
        boolean isPrivileged = (capabilities(SELF, "CapEff") >> CAP_SYS_PTRACE & 1) != 0;
        String privileges = "run the profiler as root or with CAP_SYS_PTRACE (docker run --cap-add SYS_PTRACE).";
        if (!isPrivileged && !hasOwnIds(pid))
            return refused(
                    "it belongs to another user or group, and the profiler lacks CAP_SYS_PTRACE",
                    "Become that user, or " + privileges);
        if (!isPrivileged && scope.matches("[12]"))
            return refused(
                    "kernel.yama.ptrace_scope is " + scope,
                    "Set it to 0 with sysctl -w kernel.yama.ptrace_scope=0, or " + privileges);
        if (!isPrivileged && (capabilities(pid, "CapPrm") & ~capabilities(SELF, "CapPrm")) != 0)
            return refused("it has capabilities that the profiler lacks", "Instead, " + privileges);
        if (!isPrivileged && ProcFiles.link("/proc/" + pid + "/exe").isEmpty())
            return refused(
                    "it is not dumpable (PR_SET_DUMPABLE), as a process is once it has changed its user",
                    "Instead, " + privileges);
        if (ProcFiles.status(SELF, "Seccomp").equals("2"))
            return refused(
                    "a seccomp filter, such as a container's, forbids the call",
                    "Allow it, as docker run --cap-add SYS_PTRACE does.");
        return refused("a security module forbids it", "See AppArmor's profile, or SELinux's deny_ptrace.");
    }

    private static Refusal refused(String cause, String remedy) {
        return new Refusal("ptrace is refused, because " + cause, remedy);
    }

    private static boolean hasOwnIds(int pid) {
        return List.of("Uid", "Gid").stream()
                .allMatch(ids -> ProcFiles.status(pid, ids).equals(ProcFiles.status(SELF, ids)));
    }

    private static long capabilities(int pid, String set) {
        return Long.parseUnsignedLong("0" + ProcFiles.status(pid, set), 16);
    }
}
