package causal.core;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells which runs executed the same code. They began with the same build, and no binary that they both ran, however
 * late it was loaded, was rebuilt between them.
 */
public final class Builds {
    private Builds() {}

    /** Of runs that come oldest first, those of the newest build, and those that name no build. */
    public static List<RunInfo> newest(List<RunInfo> runs) {
        String newest = runs.stream().map(RunInfo::build).reduce("", (older, newer) -> newer.isEmpty() ? older : newer);
        Map<String, Set<Binary>> known = new HashMap<>();
        List<RunInfo> kept = new ArrayList<>();
        for (int i = runs.size() - 1; i >= 0; i--) {
            RunInfo run = runs.get(i);
            if (!run.build().isEmpty() && !run.build().equals(newest)) continue;
            Map<String, Set<Binary>> ran = run.binaries().stream().collect(groupingBy(Binary::name, toSet()));
            boolean rebuilt = ran.entrySet().stream()
                    .anyMatch(same -> differ(same.getValue(), known.getOrDefault(same.getKey(), same.getValue())));
            if (rebuilt) continue;
            ran.forEach(known::putIfAbsent);
            kept.add(run);
        }
        Collections.reverse(kept);
        return kept;
    }

    /** Two services may have binaries of one name, and a run need not have executed both. */
    private static boolean differ(Set<Binary> one, Set<Binary> other) {
        return !one.containsAll(other) && !other.containsAll(one);
    }
}
