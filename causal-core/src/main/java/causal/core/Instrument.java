package causal.core;

import java.util.List;
import java.util.stream.IntStream;

/**
 * How an experiment changes its target, in percent.
 *
 * @param speedupPercent a virtual speedup, which pauses all other code
 * @param slowdownPercent a real slowdown, which pauses the target; such an experiment is a control. With an equal speedup
 *     it is a self-test, which changes nothing if the pauses work as they should.
 * @param dilationPercent for a job on several hosts: all code is slowed evenly, and the target is spared its part
 */
public record Instrument(int speedupPercent, int slowdownPercent, int dilationPercent) {
    /** Shared, since a profile may hold millions of experiments. */
    private static final List<Instrument> BY_CHANGE = IntStream.rangeClosed(-100, 100)
            .mapToObj(percent -> new Instrument(Math.max(0, percent), Math.max(0, -percent), 0))
            .toList();

    public static final Instrument NONE = changing(0);

    public Instrument {
        if (IntStream.of(speedupPercent, slowdownPercent, dilationPercent, dilationPercent + 1)
                .anyMatch(each -> each < 0 || each > 100)) {
            throw new IllegalArgumentException("a speedup, slowdown or dilation is out of range");
        }
    }

    /** The one at this place on a speedup curve's axis, where slowdowns lie below 0. */
    public static Instrument changing(int percent) {
        if (percent < -100 || percent > 100)
            throw new IllegalArgumentException("a speedup of " + percent + " % is out of range");
        return BY_CHANGE.get(percent + 100);
    }

    public static Instrument selfTest(int percent) {
        return new Instrument(percent, percent, 0);
    }

    public int changePercent() {
        return speedupPercent - slowdownPercent;
    }

    public boolean isBaseline() {
        return speedupPercent == 0 && slowdownPercent == 0;
    }

    public boolean isSpeedup() {
        return speedupPercent > 0 && slowdownPercent == 0;
    }

    public boolean isSelfTest() {
        return speedupPercent > 0 && slowdownPercent > 0;
    }

    /** No speedup can exceed the dilation. */
    public Instrument dilated(int percent) {
        return new Instrument(Math.min(speedupPercent, percent), slowdownPercent, percent);
    }
}
