package causal.core.format;

import causal.core.Binary;
import causal.core.Experiment;
import causal.core.Joined;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Profile;
import causal.core.Reading;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Tally;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Gathers the runs of any number of files into one profile. */
final class ProfileBuilder {
    /** Past this many rows of samples (32 bytes each), tallies cover longer stretches. Their sums stay exact. */
    private static final int SAMPLE_ROWS = 1_000_000;

    private final Map<String, RunBuilder> runs = new LinkedHashMap<>();
    private final Set<String> automaticPoints = new HashSet<>();
    private final List<String> notes = new ArrayList<>();
    private long experimentCount;
    private long sampleRows;
    private long sampleRowBudget = SAMPLE_ROWS;
    private int talliesPerStretch = 1;

    RunSink begin(RunInfo info) {
        var run = new RunBuilder(info);
        // The same run in two copies of a journal counts once; the copy that saw more of it wins.
        run.earlierCopy = runs.put(info.id(), run);
        return run;
    }

    void addNotes(List<String> more) {
        notes.addAll(more);
    }

    Profile build() {
        var ordered = new ArrayList<RunBuilder>();
        runs.values().forEach(run -> ordered.add(run.fullestCopy()));
        ordered.sort(Comparator.comparingLong(run -> run.info.startEpochNanos()));
        var locations = new HashMap<Location, LocationInfo>();
        var rankSets = new HashMap<Location, Set<Integer>>();
        var built = new ArrayList<Run>();
        for (RunBuilder run : ordered) {
            locations.putAll(run.locations);
            run.ranks.forEach((location, ranks) ->
                    rankSets.computeIfAbsent(location, key -> new TreeSet<>()).addAll(ranks));
            run.closeStretch();
            // They were made during the start-up of a program that turned out to have progress points.
            if (run.tallies.stream().anyMatch(tally -> !tally.visits().isEmpty()))
                run.experiments.removeIf(Experiment::countsWork);
            built.add(new Run(
                    run.info.withBinaries(run.binaries), run.experiments, run.tallies, run.readings, run.allNotes()));
        }
        var ranks = new HashMap<Location, List<Integer>>();
        rankSets.forEach((location, set) -> ranks.put(location, List.copyOf(set)));
        return new Profile(built, locations, notes, automaticPoints, ranks);
    }

    private void coarsenTallies() {
        talliesPerStretch *= 2;
        sampleRows = 0;
        runs.values().forEach(RunBuilder::mergeNeighbours);
        // Short runs cannot shrink further, and must not be merged again for every new row.
        sampleRowBudget = Math.max(sampleRowBudget, sampleRows * 5 / 4);
    }

    private final class RunBuilder implements RunSink {
        private RunInfo info;
        private final List<Experiment> experiments = new ArrayList<>();
        private final List<Reading> readings = new ArrayList<>();
        private final List<String> notes = new ArrayList<>();
        private final Map<Location, LocationInfo> locations = new HashMap<>();
        private final Map<Location, List<Integer>> ranks = new HashMap<>();
        private final Set<Binary> binaries = new HashSet<>();
        private final Tallies stretch = Tallies.ofSharedStacks();
        private List<Tally> tallies = new ArrayList<>();
        private Loss lost = Loss.NONE;
        private int talliesInStretch;
        private @Nullable RunBuilder earlierCopy;

        RunBuilder(RunInfo info) {
            this.info = info;
        }

        @Override
        public void experiment(Experiment experiment) {
            if (++experimentCount > Limits.EXPERIMENTS) {
                throw new Limits.Exceeded("the profile", Limits.EXPERIMENTS, "experiments");
            }
            experiments.add(experiment);
        }

        @Override
        public void describe(LocationInfo described) {
            locations.put(described.location().fromAnyCaller(), described);
        }

        @Override
        public void tally(Tally tally) {
            if (talliesPerStretch == 1) {
                keep(tally);
            } else {
                stretch.add(tally);
                if (++talliesInStretch >= talliesPerStretch) closeStretch();
            }
            if (sampleRows > sampleRowBudget) coarsenTallies();
        }

        @Override
        public void reading(Reading reading) {
            readings.add(reading);
        }

        @Override
        public void note(String text) {
            notes.add(text);
        }

        @Override
        public void automaticPoint(String name) {
            automaticPoints.add(name);
        }

        @Override
        public void ranks(Location location, List<Integer> running) {
            ranks.put(location, running);
        }

        @Override
        public void binary(Binary binary) {
            binaries.add(binary);
        }

        @Override
        public void joined(Joined all) {
            info = info.with(all);
        }

        @Override
        public void lost(Loss loss) {
            lost = loss;
        }

        private List<String> allNotes() {
            if (lost.equals(Loss.NONE)) return notes;
            var all = new ArrayList<>(notes);
            all.add("The run of %s lost %s, because its journal could not be written."
                    .formatted(Instant.EPOCH.plusNanos(info.startEpochNanos()), lost.inWords()));
            return all;
        }

        private RunBuilder fullestCopy() {
            RunBuilder fullest = this;
            for (RunBuilder copy = earlierCopy; copy != null; copy = copy.earlierCopy) {
                if (copy.experiments.size() > fullest.experiments.size()) fullest = copy;
            }
            return fullest;
        }

        private void keep(Tally tally) {
            tallies.add(tally);
            sampleRows += tally.samples().size();
        }

        private void closeStretch() {
            if (!stretch.isEmpty()) keep(stretch.drain());
            talliesInStretch = 0;
        }

        private void mergeNeighbours() {
            List<Tally> fine = tallies;
            tallies = new ArrayList<>();
            var pair = Tallies.ofSharedStacks();
            for (int i = 0; i < fine.size(); i++) {
                pair.add(fine.get(i));
                if (i % 2 == 1 || i == fine.size() - 1) keep(pair.drain());
            }
        }
    }
}
