package causal.core.format;

import causal.core.Binary;
import causal.core.Experiment;
import causal.core.Joined;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.RunInfo;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that an export must know of a run before its first experiment, and where the run lies in the journal. */
final class RunSummary implements RunSink {
    private RunInfo info;
    private final Map<Location, LocationInfo> locations = new HashMap<>();
    private final Map<String, Throughput> idleThroughputs = new LinkedHashMap<>();
    private final Map<String, Latency> idleLatencies = new LinkedHashMap<>();
    private final Map<Location, Long> sampled = new LinkedHashMap<>();
    private final Map<Location, Long> hits = new LinkedHashMap<>();
    private final Set<Binary> binaries = new HashSet<>();
    private final Set<String> exports;
    private long firstOffset = -1;
    private long lastOffset;
    private long firstStartNanos = -1;
    private long lastEndNanos;

    /** Adds the checksums of the exports that the journal names to {@code exports}. */
    RunSummary(RunInfo info, Set<String> exports) {
        this.exports = exports;
        this.info = info;
    }

    /** Other tools know only speedups of lines and functions at progress points, and would take all others for those. */
    static boolean isExported(Experiment experiment) {
        return !experiment.isControl()
                && !experiment.location().isCallSite()
                && !experiment.location().isWide()
                && !experiment.countsWork();
    }

    @Override
    public void experiment(Experiment experiment) {
        if (firstStartNanos < 0) firstStartNanos = experiment.startNanos();
        lastEndNanos = experiment.startNanos() + experiment.wallNanos();
        if (!isExported(experiment)) return;
        hits.merge(experiment.location(), experiment.selectedSamples(), Tallies::sum);
        for (Throughput point : experiment.throughputs()) {
            idleThroughputs.computeIfAbsent(point.point(), name -> new Throughput(name, 0));
        }
        for (Latency point : experiment.latencies()) {
            idleLatencies.computeIfAbsent(point.point(), name -> new Latency(name, 0, 0, 0, List.of()));
        }
    }

    @Override
    public void describe(LocationInfo described) {
        locations.put(described.location(), described);
    }

    @Override
    public void tally(Tally tally) {
        for (Tally.Samples samples : tally.samples()) {
            Location location = samples.stack().location();
            if (location != null) sampled.merge(location.fromAnyCaller(), samples.count(), Tallies::sum);
        }
    }

    @Override
    public void binary(Binary binary) {
        if (binaries.add(binary)) info = info.withBinaries(binaries);
    }

    @Override
    public void joined(Joined all) {
        info = info.with(all);
    }

    @Override
    public void exported(String checksum) {
        exports.add(checksum);
    }

    @Override
    public void lineAt(long offset) {
        if (firstOffset < 0) firstOffset = offset;
        lastOffset = offset;
    }

    RunInfo info() {
        return info;
    }

    long firstOffset() {
        return firstOffset;
    }

    long lastOffset() {
        return lastOffset;
    }

    long runtimeNanos() {
        return Math.max(0, lastEndNanos - Math.max(0, firstStartNanos));
    }

    LocationInfo details(Location location) {
        return locations.getOrDefault(location, new LocationInfo(location, "", 0, "", "", ""));
    }

    /** Every point of the run: readers pool by sums, so a window without visits has to say so. */
    List<Throughput> throughputs(Experiment experiment) {
        var all = new LinkedHashMap<>(idleThroughputs);
        experiment.throughputs().forEach(point -> all.put(point.point(), point));
        return new ArrayList<>(all.values());
    }

    List<Latency> latencies(Experiment experiment) {
        var all = new LinkedHashMap<>(idleLatencies);
        experiment.latencies().forEach(point -> all.put(point.point(), point));
        return new ArrayList<>(all.values());
    }

    /** Experiments' own hits stand in where the run was killed before its last tally. */
    Map<Location, Long> samples() {
        var counts = new LinkedHashMap<>(sampled);
        hits.forEach((location, count) -> counts.merge(location, count, Math::max));
        counts.values().removeIf(count -> count <= 0);
        return counts;
    }
}
