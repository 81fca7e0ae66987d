package causal.analysis.verdicts;

import causal.core.Stack;
import java.util.Collections;
import java.util.Map;

/** How some time was spent, whatever the code: by threads of which role, under which lock, and doing what. */
record Lane(String role, String lock, Stack.Activity activity) {
    /** The share of the time that would have to change lanes to make two mixes alike. */
    static double distance(Map<Lane, Double> one, Map<Lane, Double> other) {
        double oneNanos = one.values().stream().mapToDouble(nanos -> nanos).sum();
        double otherNanos = other.values().stream().mapToDouble(nanos -> nanos).sum();
        double common = 0;
        for (var lane : one.entrySet())
            common += Math.min(lane.getValue() / oneNanos, other.getOrDefault(lane.getKey(), 0.0) / otherNanos);
        return 1 - common;
    }

    static Lane commonest(Map<Lane, Double> mix) {
        return Collections.max(mix.entrySet(), Map.Entry.comparingByValue()).getKey();
    }
}
