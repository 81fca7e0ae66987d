package causal.analysis.verdicts;

import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.estimation.Metric;
import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Throughput;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DefaultMetricTest {
    @Test
    void anAutomaticPointGivesWayEvenWhereItMarksLargerWork() {
        var visits = List.of(new Throughput("MPI_Allreduce", 5), new Throughput("own", 500));
        var window = new Experiment(
                Location.line("a.c", 1),
                Instrument.changing(0),
                Experiment.Stage.RANDOM,
                0,
                0,
                9,
                0,
                0,
                0,
                visits,
                List.of(),
                Health.UNKNOWN,
                Experiment.Remote.NONE);
        var info = new RunInfo("", 0, List.of(), "", "", Location.Kind.LINE, "", 0, 1, false, 1);
        var runs = List.of(new Run(info, List.of(window), List.of(), List.of(), List.of()));

        assertThat(Analysis.metrics(new Profile(runs, Map.of(), List.of(), Set.of("MPI_Allreduce"), Map.of())))
                .extracting(Metric::point)
                .containsExactly("own", "MPI_Allreduce");
    }
}
