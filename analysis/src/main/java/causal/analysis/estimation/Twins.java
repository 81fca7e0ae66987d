package causal.analysis.estimation;

import causal.core.Location;
import java.util.HashSet;
import java.util.Set;

/** A context that is nearly all one line is the same target as that line, so their experiments count for both. */
final class Twins {
    private static final double TWIN_SHARE = 0.97;

    private Twins() {}

    static void pool(Evidence evidence, SampledTime sampled) {
        Set<Location> pooled = new HashSet<>();
        evidence.dossiers.forEach((context, dossier) -> {
            if (context.kind() != Location.Kind.CONTEXT) return;
            for (var twin : evidence.dossiers.entrySet()) {
                Location line = twin.getKey();
                boolean isSame = sampled.isMember(line, context)
                        && sampled.in(line).nanos > TWIN_SHARE * sampled.in(context).nanos;
                if (isSame && twin.getValue().isPaired() && dossier.isPaired() && pooled.add(line)) {
                    dossier.pool(twin.getValue());
                    return;
                }
            }
        });
    }
}
