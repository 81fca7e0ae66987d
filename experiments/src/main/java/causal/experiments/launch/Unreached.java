package causal.experiments.launch;

import causal.experiments.system.ProcFiles;
import causal.shim.Layout;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Watches for processes of the program that the shim cannot reach. They have no way to tell the driver, and /proc
 * forgets the cause when they end.
 */
public final class Unreached {
    private static final long FIRST_PAUSE_NANOS = 5_000_000;
    private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;

    private final Map<String, String> causes = new ConcurrentSkipListMap<>();
    private volatile boolean stopped;

    public void start() {
        var watcher = new Thread(this::watch, "watch for unreached processes");
        watcher.setDaemon(true);
        watcher.start();
    }

    public void stop() {
        stopped = true;
    }

    /** One such process and its cause, and on a second line the remedy. */
    public Optional<String> explain() {
        return causes.values().stream().findFirst();
    }

    private void watch() {
        ProcessHandle driver = ProcessHandle.current();
        String starter = Long.toString(driver.parent().orElse(driver).pid());
        String starterFile = ProcFiles.link("/proc/" + starter + "/exe");
        for (long pause = FIRST_PAUSE_NANOS; !stopped; pause = Math.min(pause + pause / 16, LONGEST_PAUSE_NANOS)) {
            LockSupport.parkNanos(pause);
            lookBelow(starter, Long.toString(driver.pid()), starterFile);
        }
    }

    private void lookBelow(String parent, String driver, String starterFile) {
        for (String pid : ProcFiles.read("/proc/" + parent + "/task/" + parent + "/children")
                .split(" ", -1)) {
            if (pid.isEmpty() || pid.equals(driver)) continue;
            String file = ProcFiles.link("/proc/" + pid + "/exe");
            if (!file.isEmpty() && !file.equals(starterFile)) look(pid, file);
            lookBelow(pid, driver, starterFile);
        }
    }

    private void look(String pid, String file) {
        String folder = "/proc/" + pid + "/";
        String maps = ProcFiles.read(folder + "maps");
        Optional<String> cause = maps.contains(" /SYSV00000000")
                ? Optional.empty()
                : cause(folder, file.substring(file.lastIndexOf('/') + 1), maps);
        // What was read of a process that has ended or become another program meanwhile means nothing.
        if (!ProcFiles.link(folder + "exe").equals(file)) return;
        cause.ifPresentOrElse(found -> causes.put(pid, found), () -> causes.remove(pid));
    }

    private static Optional<String> cause(String folder, String name, String maps) {
        String remedy = ".\n  Run the launcher inside the wrapper that does this, right before the program.";
        if (!ProcFiles.link(folder + "ns/ipc").equals(ProcFiles.link("/proc/self/ns/ipc"))) {
            return Optional.of(name + " has an IPC namespace of its own, which hides the profiler's memory" + remedy);
        }
        Optional<String> kind = Executable.of(Path.of(folder + "exe")).explain(name);
        // Until the loader has run, the environment may read as empty.
        if (kind.isPresent() || !maps.contains("/libc")) return kind;
        String environment = ProcFiles.read(folder + "environ");
        if (!environment.contains("LD_PRELOAD=") || !environment.contains(Layout.SHARED_MEMORY_VARIABLE + "=")) {
            return Optional.of(name + " was started without the profiler's environment variables" + remedy);
        }
        return userIn(folder).equals(userIn("/proc/self/"))
                ? Optional.empty()
                : Optional.of(name + " was started as another user" + remedy);
    }

    /** The effective one. */
    private static String userIn(String folder) {
        return ProcFiles.read(folder + "status").replaceFirst("(?s).*\nUid:\t\\d+\t(\\d+).*", "$1");
    }
}
