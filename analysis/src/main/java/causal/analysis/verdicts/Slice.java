package causal.analysis.verdicts;

import causal.analysis.estimation.ParallelRegions;
import causal.analysis.estimation.Roles;
import causal.analysis.estimation.SampledTime;
import causal.core.Location;
import causal.core.Stack;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The time of one stack in scope. Every row of every view is a sum of slices. */
final class Slice {
    /** One sample of a long wait tells as much as many short ones. */
    private static final double HEAVIEST_WAIT_NANOS = 1e6;

    final Stack stack;
    /** The stack's, completed where it is a worker's in a parallel region. */
    final List<String> frames;

    final Location line;
    final Lane lane;
    final double nanos;
    /** That of {@link #nanos}, from the luck of sampling. */
    final double variance;

    final boolean isSolo;
    /** The measured targets that it lies in. */
    final List<Source> sources = new ArrayList<>(2);
    /** The one that best stands for its whole line. */
    @Nullable
    Source home;

    private Slice(Stack stack, Location line, SampledTime.Spent spent, Roles roles, ParallelRegions regions) {
        this.stack = stack;
        frames = regions.framesOf(stack);
        this.line = line;
        lane = new Lane(roles.of(stack), stack.setting().lock(), stack.activity());
        nanos = spent.nanos();
        double each = nanos / Math.max(1, spent.count());
        variance = nanos * (stack.isRunning() ? each : Math.min(each, HEAVIEST_WAIT_NANOS));
        isSolo = spent.isSolo();
    }

    static List<Slice> all(SampledTime sampled, Roles roles) {
        var regions = new ParallelRegions(sampled);
        var slices = new ArrayList<Slice>();
        sampled.byStack().forEach((stack, spent) -> {
            if (stack.location() != null && spent.nanos() > 0)
                slices.add(new Slice(stack, stack.location(), spent, roles, regions));
        });
        return slices;
    }

    static double nanosOf(List<Slice> slices) {
        return slices.stream().mapToDouble(slice -> slice.nanos).sum();
    }
}
