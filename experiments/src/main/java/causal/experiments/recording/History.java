package causal.experiments.recording;

import causal.core.Arguments;
import causal.core.Builds;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import java.util.Set;
import java.util.stream.Stream;

/** The earlier runs that a run may continue from. */
public final class History {
    private History() {}

    /** Those of the same code and arguments, profiled in the same way. */
    public static Profile continuedBy(RunInfo current, Profile recent) {
        Set<RunInfo> sameBuild =
                Set.copyOf(Builds.newest(Stream.concat(recent.runs().stream().map(Run::info), Stream.of(current))
                        .toList()));
        return recent.withRuns(recent.runs().stream()
                .filter(run -> sameBuild.contains(run.info()) && isAlike(run.info(), current))
                .toList());
    }

    private static boolean isAlike(RunInfo earlier, RunInfo current) {
        return earlier.build().equals(current.build())
                && earlier.scope().equals(current.scope())
                && earlier.mode() == current.mode()
                && earlier.endToEnd() == current.endToEnd()
                && !Arguments.surelyDiffer(earlier.arguments(), current.arguments());
    }
}
