package causal.analysis.estimation;

import causal.core.Experiment;
import causal.core.Instrument;
import causal.core.Location;
import causal.core.Run;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The experiments that bear on one metric, sorted by location and set against their baselines. */
public final class Evidence {
    /** A window far shorter than the time between visits says nothing about them. */
    private static final double MIN_EXPECTED_VISITS = 0.3;

    /** What is known of one location. */
    public static final class Dossier {
        public final List<Experiment> experiments = new ArrayList<>();
        final List<Contrast> contrasts = new ArrayList<>();
        public final List<Contrast> controls = new ArrayList<>();
        final List<Contrast> selfTests = new ArrayList<>();
        /** Its speedups against the self-tests beside them, which bore the same pauses. */
        final List<Contrast> corrected = new ArrayList<>();

        /** For the 99th percentile, these take the place of the contrasts and the self-tests. */
        final List<Tail.Window> windows = new ArrayList<>();

        final List<Tail.Window> selfTestWindows = new ArrayList<>();

        public int speedups;
        int pairedSpeedups;
        /** Its baselines are like any other location's: no tool chose when to make them by where the samples were. */
        boolean sharesBaselines;

        public boolean controllable;
        /** A twin has the same controls, so they must not be added up twice. */
        public boolean repeatsControls;
        /** Runs that tried it without any baseline, so that it has to be compared with other runs. */
        public int runsWithoutBaseline;

        private final Map<Instrument, Batch> batches = new HashMap<>();
        private final Map<Instrument, Batch> correctedBatches = new HashMap<>();

        /** In the experiments with a speedup. One sample of a long wait counts for as many periods as it lasted. */
        public double selectedSamples(long periodNanos) {
            double samples = 0;
            double nanos = 0;
            for (Experiment experiment : experiments) {
                if (experiment.changePercent() <= 0) continue;
                samples += experiment.selectedSamples();
                nanos += experiment.selectedNanos();
            }
            return periodNanos > 0 ? Math.max(samples, nanos / periodNanos) : samples;
        }

        /** For two targets that are the same code: each takes the other's measurements too. */
        void pool(Dossier twin) {
            pool(contrasts, twin.contrasts);
            pool(corrected, twin.corrected);
            pool(selfTests, twin.selfTests);
            pool(controls, twin.controls);
            pool(windows, twin.windows, Tail.Window::block);
            pool(selfTestWindows, twin.selfTestWindows, Tail.Window::block);
            repeatsControls = true;
        }

        private static void pool(List<Contrast> own, List<Contrast> others) {
            pool(own, others, Contrast::block);
        }

        private static <T> void pool(List<T> own, List<T> others, ToLongFunction<T> block) {
            own.addAll(others);
            own.sort(Comparator.comparingLong(block));
            others.clear();
            others.addAll(own);
        }

        void dropControls(boolean needsNone) {
            experiments.removeIf(Experiment::isControl);
            controls.clear();
            selfTests.clear();
            corrected.clear();
            controllable &= !needsNone;
        }

        public boolean isPaired() {
            return 2 * pairedSpeedups > speedups;
        }
    }

    private static final class Batch {
        final List<Experiment> tried = new ArrayList<>();
        final List<Experiment> baselines = new ArrayList<>();
        long count;
    }

    public final Gauge gauge;
    public final List<Run> runs = new ArrayList<>();
    public final Map<Location, Dossier> dossiers = new LinkedHashMap<>();
    public final List<Experiment> baselines = new ArrayList<>();
    /** Each baseline against the one before it: noise alone. */
    final List<Contrast> blanks = new ArrayList<>();

    final List<Tail.Window> baselineWindows = new ArrayList<>();

    public double seconds;
    public long samplingPeriodNanos;
    private long blocks;

    Evidence(List<Run> all, Gauge gauge) {
        this.gauge = gauge;
        for (Run run : all) {
            double count = 0;
            double wallNanos = 0;
            for (Experiment experiment : run.experiments()) {
                count += gauge.count(experiment);
                wallNanos += experiment.wallNanos();
            }
            if (count == 0 && !(gauge.metric().isRunTime() && run.isUnmarked())) continue;
            runs.add(run);
            samplingPeriodNanos = Math.max(samplingPeriodNanos, run.info().samplingPeriodNanos());
            seconds += wallNanos / 1e9;
            add(run, gauge.isThroughput() ? MIN_EXPECTED_VISITS * wallNanos / Math.max(1, count) : 0);
        }
    }

    private void add(Run run, double shortestNanos) {
        boolean endToEnd = run.info().endToEnd();
        boolean anyBaseline = run.experiments().stream().anyMatch(e -> e.isBaseline());
        List<Experiment> inPairs = new ArrayList<>();
        Map<Location, Dossier> seen = new HashMap<>();
        for (Experiment experiment : run.experiments()) {
            boolean paired = experiment.pair() != 0 && !endToEnd;
            Dossier dossier = dossiers.computeIfAbsent(experiment.location(), location -> new Dossier());
            if (paired && experiment.wallNanos() < shortestNanos && !isBusy(experiment)) continue;
            dossier.experiments.add(experiment);
            dossier.sharesBaselines |= paired || endToEnd;
            dossier.controllable |= paired && gauge.isThroughput();
            if (experiment.isSpeedup()) dossier.speedups++;
            if (experiment.isBaseline()) baselines.add(experiment);
            if (paired) inPairs.add(experiment);
            if (paired && !anyBaseline) seen.put(experiment.location(), dossier);
        }
        seen.values().forEach(dossier -> dossier.runsWithoutBaseline++);
        Amount previous = Amount.NONE;
        var blank = new Batch();
        // A map of pairs would take a fifth of a large profile's memory.
        inPairs.sort(Comparator.comparingLong(Experiment::pair));
        for (int from = 0, to = 0; from < inPairs.size(); from = to) {
            while (to < inPairs.size()
                    && inPairs.get(to).pair() == inPairs.get(from).pair()) to++;
            List<Experiment> block = inPairs.subList(from, to);
            List<Experiment> own = new ArrayList<>(2);
            for (Experiment experiment : block) {
                if (experiment.isBaseline()) own.add(experiment);
            }
            if (own.isEmpty()) continue;
            blocks++;
            if (gauge.isTail()) {
                block.forEach(this::keepWindow);
                continue;
            }
            for (Experiment experiment : block) {
                if (!experiment.isBaseline()) contrast(experiment, own, block);
            }
            for (Experiment baseline : own) {
                blank.tried.add(baseline);
                blank.count += gauge.count(baseline);
                if (blank.count < gauge.batchCount()) continue;
                Amount amount = gauge.read(blank.tried);
                if (previous.count() > 0) blanks.add(Contrast.of(blank.tried, amount, previous, blocks));
                previous = amount;
                blank = new Batch();
            }
        }
    }

    private void keepWindow(Experiment experiment) {
        Dossier dossier = dossiers.computeIfAbsent(experiment.location(), location -> new Dossier());
        Tail.Window window = gauge.window(experiment, blocks);
        if (experiment.isBaseline()) baselineWindows.add(window);
        if (experiment.isSelfTest()) dossier.selfTestWindows.add(window);
        if (experiment.isSpeedup()) {
            dossier.windows.add(window);
            dossier.pairedSpeedups++;
        }
    }

    /** In a quick phase of an otherwise slow run, a short window is long enough. */
    private boolean isBusy(Experiment experiment) {
        return gauge.count(experiment) > 1;
    }

    private void contrast(Experiment experiment, List<Experiment> own, List<Experiment> block) {
        Dossier dossier = dossiers.computeIfAbsent(experiment.location(), location -> new Dossier());
        if (experiment.isControl()) {
            contrast(experiment, own, dossier.batches, experiment.isSelfTest() ? dossier.selfTests : dossier.controls);
            return;
        }
        dossier.pairedSpeedups++;
        contrast(experiment, own, dossier.batches, dossier.contrasts);
        for (Experiment test : block) {
            if (test.instrument().equals(Instrument.selfTest(experiment.changePercent()))
                    && test.location().equals(experiment.location()))
                contrast(experiment, List.of(test), dossier.correctedBatches, dossier.corrected);
        }
    }

    private void contrast(
            Experiment experiment, List<Experiment> against, Map<Instrument, Batch> batches, List<Contrast> results) {
        Batch batch = batches.computeIfAbsent(experiment.instrument(), instrument -> new Batch());
        batch.tried.add(experiment);
        batch.baselines.addAll(against);
        batch.count += gauge.count(experiment);
        if (batch.count < gauge.batchCount()) return;
        batches.remove(experiment.instrument());
        Amount tried = gauge.read(batch.tried);
        Amount baseline = gauge.read(batch.baselines);
        if (tried.count() + baseline.count() > 0) results.add(Contrast.of(batch.tried, tried, baseline, blocks));
    }
}
