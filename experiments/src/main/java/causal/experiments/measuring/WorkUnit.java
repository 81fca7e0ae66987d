package causal.experiments.measuring;

import causal.analysis.estimation.SampledTime;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.format.Tallies;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Decides when a program that reaches no progress point needs experiments, with its processor time as the unit of work.
 * It needs none while it idles, or while one thread does everything.
 */
final class WorkUnit {
    /** Also what a program has for its start-up before its first progress point, undisturbed. */
    private static final long REVIEW_NANOS = 1_000_000_000;

    private static final double BUSY_SHARE = 0.05;

    private final Tallies lately = new Tallies();
    private long latelyNanos;
    private boolean isNeeded;

    boolean isNeeded() {
        return isNeeded;
    }

    /** The visits that the tally stands for; none until they are needed. */
    List<Throughput> visitsIn(Tally tally) {
        if (isNeeded)
            return isBusy(tally)
                    ? List.of(new Throughput(Throughput.WORK, TimeUnit.NANOSECONDS.toMicros(workNanos(tally))))
                    : List.of();
        lately.add(tally);
        latelyNanos += tally.wallNanos();
        if (latelyNanos >= REVIEW_NANOS) {
            latelyNanos = 0;
            Tally all = lately.drain();
            isNeeded = isBusy(all) && !SampledTime.isSolo(all);
        }
        return List.of();
    }

    private static boolean isBusy(Tally tally) {
        return workNanos(tally) > BUSY_SHARE * tally.wallNanos();
    }

    private static long workNanos(Tally tally) {
        return tally.samples().stream()
                .filter(each -> each.stack().location() != null && each.stack().isRunning())
                .mapToLong(Tally.Samples::nanos)
                .sum();
    }
}
