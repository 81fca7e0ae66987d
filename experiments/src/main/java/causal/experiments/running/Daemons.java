package causal.experiments.running;

import causal.experiments.protocol.ProcessTable;
import java.util.concurrent.locks.LockSupport;

/** The processes that outlive the command that started them. */
final class Daemons {
    /** Processes that outlive it by less than this were only on their way out. */
    private static final long STRAGGLER_NANOS = 200_000_000;

    private static final long CHECK_NANOS = 100_000_000;

    private final ProcessTable processes;
    private long nextCheckNanos = System.nanoTime();
    private boolean wereGone;

    Daemons(ProcessTable processes) {
        this.processes = processes;
    }

    /** Waits a moment for them. Call it when a command has just ended. */
    boolean endSoon() {
        for (long end = System.nanoTime() + STRAGGLER_NANOS; ; LockSupport.parkNanos(STRAGGLER_NANOS / 20)) {
            long now = System.nanoTime();
            boolean spawning = processes.mayBeSpawning(now);
            boolean areGone = processes.living().isEmpty();
            if (areGone ? !spawning : now > end) {
                wereGone = areGone;
                return areGone;
            }
        }
    }

    /** Cheap enough to ask all the time, since the answer may be a moment old. */
    boolean haveEnded() {
        long now = System.nanoTime();
        if (now >= nextCheckNanos) {
            nextCheckNanos = now + CHECK_NANOS;
            wereGone = !processes.mayBeSpawning(now) && processes.living().isEmpty();
        }
        return wereGone;
    }
}
