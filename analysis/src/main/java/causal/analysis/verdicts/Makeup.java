package causal.analysis.verdicts;

import causal.core.Stack;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a location's time consists of, in shares that add up to 1.
 *
 * @param callees code outside the scope, the largest first
 * @param role of the threads that spend most of it; empty if unknown
 */
public record Makeup(
        double own, List<Callee> callees, double systemCalls, double pageFaults, double waits, String role) {
    public static final Makeup UNKNOWN = new Makeup(0, List.of(), 0, 0, 0, "");

    /** One of its two names may be empty. */
    public record Callee(String function, String library, double share) {}

    static Makeup of(List<Slice> slices) {
        double total = Slice.nanosOf(slices);
        Map<List<String>, Double> callees = new HashMap<>();
        Map<String, Double> roles = new TreeMap<>();
        double own = 0;
        double systemCalls = 0;
        double pageFaults = 0;
        double waits = 0;
        for (Slice slice : slices) {
            Stack.Setting setting = slice.stack.setting();
            double share = slice.nanos / total;
            roles.merge(slice.lane.role(), share, Double::sum);
            if (!slice.stack.isRunning()) waits += share;
            else if (setting.kernel() == Stack.Kernel.SYSTEM_CALL) systemCalls += share;
            else if (setting.kernel() == Stack.Kernel.PAGE_FAULT) pageFaults += share;
            else if (setting.callee().isEmpty() && setting.library().isEmpty()) own += share;
            else callees.merge(List.of(setting.callee(), setting.library()), share, Double::sum);
        }
        String role =
                Collections.max(roles.entrySet(), Map.Entry.comparingByValue()).getKey();
        List<Callee> largestFirst = callees.entrySet().stream()
                .map(callee ->
                        new Callee(callee.getKey().get(0), callee.getKey().get(1), callee.getValue()))
                .sorted(Comparator.comparingDouble(Callee::share).reversed().thenComparing(Callee::function))
                .toList();
        return role.isEmpty() ? UNKNOWN : new Makeup(own, largestFirst, systemCalls, pageFaults, waits, role);
    }
}
