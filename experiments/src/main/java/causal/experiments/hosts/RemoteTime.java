package causal.experiments.hosts;

import causal.core.Location;
import causal.core.Stack;
import causal.core.Tally;
import causal.experiments.measuring.Subject;
import causal.experiments.protocol.Point;
import causal.experiments.scheduling.Trial;
import java.util.HashMap;
import java.util.Map;

/** How much the other hosts have lately run each location. Their samples come too late to be cut to one window. */
public final class RemoteTime {
    /** From one window to the next: the memory is long against a letter's journey, and short against a phase. */
    private static final double KEPT = 0.9;

    private static final double FORGOTTEN_SAMPLES = 0.01;

    record Share(double samples, double nanos) {
        private Share plus(Share other) {
            return new Share(samples + other.samples, nanos + other.nanos);
        }

        private Share times(double factor) {
            return new Share(samples * factor, nanos * factor);
        }
    }

    private final Subject subject;
    private final Map<Location, Share> recent = new HashMap<>();
    private final Map<String, Long> countedVisits = new HashMap<>();
    private final Map<String, Double> recentVisits = new HashMap<>();

    public RemoteTime(Subject subject) {
        this.subject = subject;
    }

    void add(Tally.Samples samples) {
        Stack stack = samples.stack();
        Location location = stack.location();
        if (location == null) return;
        var share = new Share((double) samples.count(), (double) samples.nanos());
        recent.merge(location, share, Share::plus);
        if (!stack.caller().isEmpty()) recent.merge(location.calledFrom(stack.caller()), share, Share::plus);
        Location function = stack.function();
        if (function != null && !function.equals(location)) recent.merge(function, share, Share::plus);
    }

    /** In the trial's location, for each visit to its point. Call once after each window. */
    Share perVisit(Trial trial) {
        long total = subject.visitsAt(trial.alignOn()::equals);
        long more = Point.increase(countedVisits.getOrDefault(trial.alignOn(), 0L), total);
        countedVisits.put(trial.alignOn(), total);
        double visits = recentVisits.merge(trial.alignOn(), (double) more, Double::sum);
        Share share = recent.getOrDefault(trial.location(), new Share(0, 0)).times(visits > 0 ? 1 / visits : 0);
        recentVisits.replaceAll((point, count) -> count * KEPT);
        recent.replaceAll((location, each) -> each.times(KEPT));
        recent.values().removeIf(each -> each.samples < FORGOTTEN_SAMPLES);
        return share;
    }
}
