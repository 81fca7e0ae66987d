package causal.experiments.scheduling;

import causal.analysis.estimation.Estimate;
import causal.analysis.verdicts.Finding;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/** How often the intervals of many simulated runs hold the truth. {@code benchmarks/coverage} prints the table. */
public final class Coverage {
    private static final Set<Finding.Shape> CONFIDENT =
            Set.of(Finding.Shape.KEEPS_PAYING, Finding.Shape.PAYS_UNTIL, Finding.Shape.MAKES_WORSE);

    int runs;
    int intervals;
    int held;
    int leaders;
    int leadersHeld;
    /** Runs that confidently call a worthless line a gain or a loss. */
    int falseRuns;

    int rightRuns;

    public static Coverage of(Function<Random, Model> models, double roughness, double seconds, int runs) {
        var coverage = new Coverage();
        var random = new Random(1);
        for (int seed = 0; seed < runs; seed++) {
            coverage.add(new Simulation(models.apply(random), seed, roughness).run(seconds));
        }
        return coverage;
    }

    private void add(Simulation simulation) {
        List<Finding> findings = simulation.ranking().findings();
        boolean anyFalse = false;
        double best = 0;
        for (Finding finding : findings) {
            double truth = simulation.truth(finding.location());
            best = Math.max(best, truth);
            Estimate gain = finding.gain();
            if (gain == null) continue;
            boolean holds = gain.low() <= truth && truth <= gain.high();
            intervals++;
            held += holds ? 1 : 0;
            if (finding.rank() == 1) {
                leaders++;
                leadersHeld += holds ? 1 : 0;
            }
            anyFalse |= truth == 0 && CONFIDENT.contains(finding.shape());
        }
        runs++;
        falseRuns += anyFalse ? 1 : 0;
        Finding first = findings.get(0);
        rightRuns += best > 0 && first.rank() == 1 && simulation.truth(first.location()) >= 0.9 * best ? 1 : 0;
    }

    double heldPercent() {
        return 100.0 * held / intervals;
    }

    double falsePercent() {
        return 100.0 * falseRuns / runs;
    }

    static Model phased(Random random) {
        var model = new Model()
                .with(1, "load", "", 0, 0.6, 0)
                .with(2, "load", "", 0, 0.4, 0)
                .with(3, "solve", "", 0, 3, 1)
                .with(4, "solve", "", 0, 1, 1)
                .with(11, "help", "", 1, 2, 1);
        model.phaseVisits = new int[] {500 + random.nextInt(500), 200 + random.nextInt(200)};
        return model;
    }

    static Model harmed(Random random, double pauseHarm) {
        Model model = Model.random(random);
        model.pauseHarm = pauseHarm;
        return model;
    }

    public static void main(String[] args) {
        int runs = Integer.parseInt(args[0]);
        System.out.printf(
                "%-28s%10s%10s%14s%14s%13s%n",
                "program", "intervals", "hold", "first holds", "right first", "false runs");
        print("random, 10 s", of(Model::random, 1, 10, runs));
        print("random, 3 s", of(Model::random, 1, 3, runs));
        print("random, 60 s", of(Model::random, 1, 60, runs / 4));
        print("random, calm machine", of(Model::random, 0.3, 10, runs));
        print("random, rough machine", of(Model::random, 3, 10, runs));
        print("flat, 10 s", of(random -> Model.flat(random, false), 1, 10, runs / 10));
        print("flat, threads hidden", of(random -> Model.flat(random, true), 1, 10, runs / 10));
        print("hot lines mingled", of(Model::mingled, 1, 10, runs / 2));
        print("pauses do harm", of(random -> harmed(random, 0.7), 1, 10, runs / 2));
        print("pauses do a little harm", of(random -> harmed(random, 0.15), 1, 10, runs / 2));
        print("two phases, 20 s", of(Coverage::phased, 1, 20, runs / 2));
        print("a visit a second, 600 s", of(random -> Model.uneven(1000), 1, 600, runs / 10));
        print("no worthwhile line", of(random -> Model.worthless(), 1, 10, runs));
        print("paced, 40 % busy", of(random -> Model.paced(0.4), 1, 10, runs));
        print("paced, 85 % busy", of(random -> Model.paced(0.85), 0.3, 10, runs));
    }

    private static void print(String name, Coverage coverage) {
        System.out.printf(
                "%-28s%10d%8.1f %%%12.1f %%%12.1f %%%11.1f %%%n",
                name,
                coverage.intervals,
                coverage.heldPercent(),
                100.0 * coverage.leadersHeld / Math.max(1, coverage.leaders),
                100.0 * coverage.rightRuns / coverage.runs,
                coverage.falsePercent());
    }
}
