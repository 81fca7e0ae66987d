package causal.analysis.views;

import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Makeup;
import causal.core.Location;
import causal.core.Stack;
import java.util.List;
import org.junit.jupiter.api.Test;

class WordingTest {
    private static String ruledOut(Estimate gain) {
        return Wording.verdict(new Finding(
                Location.line("a.c", 1),
                1,
                gain,
                Finding.Shape.WORTH_NOTHING,
                0,
                new Curve(List.of(), List.of()),
                5,
                0.02,
                Stack.Activity.RUNNING,
                List.of(),
                List.of(),
                false,
                Makeup.UNKNOWN));
    }

    @Test
    void aSmallGainThatMayBeRealIsBoundedRatherThanDismissed() {
        assertThat(ruledOut(new Estimate(2.3, -3.2, 2.5)))
                .startsWith("Worth little")
                .contains("at most 2.5 %");
        assertThat(ruledOut(new Estimate(0.2, -1, 1.4))).startsWith("Worth nothing");
    }
}
