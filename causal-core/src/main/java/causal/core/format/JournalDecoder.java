package causal.core.format;

import static causal.core.format.Fields.asCount;
import static causal.core.format.Fields.asWhole;

import causal.core.Arguments;
import causal.core.Binary;
import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Joined;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.OneHost;
import causal.core.Reading;
import causal.core.RunInfo;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Understands the records of one run, and remembers what they define. */
final class JournalDecoder {
    private static final int HEALTH_COUNTERS = 8;

    private final Map<Long, String> names = new HashMap<>();
    private final Map<Long, Location> locations = new HashMap<>();
    private final Map<Long, Stack> stacks = new HashMap<>();
    private final OneHost oneHost = new OneHost();
    private final RunSink sink;
    private final Pool pool;

    JournalDecoder(RunSink sink, Pool pool) {
        this.sink = sink;
        this.pool = pool;
    }

    static RunInfo header(Fields record) {
        List<String> command = command(record);
        // A release that wrote no fingerprint wrote the whole command, and without being asked to.
        boolean mayBeShown = record.has("arguments");
        return new RunInfo(
                record.text("id"),
                record.whole("epoch"),
                mayBeShown ? command : Arguments.hiddenIn(command),
                record.text("build"),
                record.text("scope"),
                record.choice("mode", Location.Kind.class),
                record.text("sampler"),
                record.whole("period"),
                record.small("processors"),
                record.flag("end-to-end"),
                record.has("hosts") ? record.small("hosts") : 1,
                mayBeShown ? record.text("arguments") : Arguments.unkeyedFingerprint(command),
                Set.of());
    }

    private static List<String> command(Fields record) {
        return record.list("command").stream().map(Fields::asText).toList();
    }

    void accept(String type, Fields record, long offset) {
        sink.lineAt(offset);
        switch (type) {
            case "name" -> names.put(record.whole("id"), pool.share(record.text("text")));
            case "location" -> locations.put(record.whole("id"), pool.share(newLocation(record)));
            case "stack" -> stacks.put(record.whole("id"), pool.share(newStack(record)));
            case "source" -> sink.describe(source(record));
            case "experiment", "dilated-experiment", "wide-experiment", "work-experiment" ->
                sink.experiment(oneHost.correct(experiment(record, Instrument.changing(record.small("speedup")))));
            case "self-test" -> sink.experiment(experiment(record, Instrument.selfTest(record.small("speedup"))));
            case "members" ->
                sink.describe(LocationInfo.ofContext(
                        location(record),
                        record.list("members").stream()
                                .map(id -> defined(locations, asWhole(id)))
                                .collect(Collectors.toSet())));
            case "tally" -> sink.tally(oneHost.correct(tally(record)));
            case "reading" -> sink.reading(reading(record));
            case "note" -> sink.note(record.text("text"));
            case "automatic-point" -> sink.automaticPoint(record.text("text"));
            case "binary" -> sink.binary(new Binary(record.text("name"), record.text("build")));
            case "joined" -> sink.joined(new Joined(command(record), record.text("arguments"), record.text("build")));
            case "lost" -> sink.lost(new Loss(record.whole("experiments"), record.whole("others")));
            case "export" -> sink.exported(record.text("text"));
            case "ranks" ->
                sink.ranks(
                        location(record),
                        record.list("ranks").stream().map(Fields::asSmall).toList());
            default -> {
                // A later release may add types without a new version.
            }
        }
    }

    private static Location newLocation(Fields record) {
        return new Location(
                record.choice("kind", Location.Kind.class), record.text("name"), record.textOrEmpty("caller"));
    }

    private Stack newStack(Fields record) {
        var frames = new ArrayList<String>();
        for (Object id : record.list("frames")) frames.add(defined(names, asWhole(id)));
        return new Stack(
                frames,
                record.has("location") ? location(record) : null,
                record.has("function") ? defined(locations, record.whole("function")) : null,
                record.has("caller") ? defined(names, record.whole("caller")) : "",
                record.choice("activity", Stack.Activity.class),
                pool.share(setting(record)));
    }

    private Stack.Setting setting(Fields record) {
        List<String> texts = JournalEncoder.SETTING_FIELDS.stream()
                .map(field -> record.has(field) ? defined(names, record.whole(field)) : "")
                .toList();
        return new Stack.Setting(
                texts.get(0),
                texts.get(1),
                texts.get(2),
                texts.get(3),
                texts.get(4),
                texts.get(5),
                record.has("kernel") ? record.choice("kernel", Stack.Kernel.class) : Stack.Kernel.NONE,
                record.has("beside-device") && record.flag("beside-device"));
    }

    private LocationInfo source(Fields record) {
        return pool.share(new LocationInfo(
                location(record),
                record.text("file"),
                record.small("line"),
                record.text("function"),
                record.text("module"),
                record.text("text"),
                record.textOrEmpty("checksum"),
                Set.of()));
    }

    private Experiment experiment(Fields record, Instrument instrument) {
        var latencies = new ArrayList<Latency>();
        for (Object latency : record.list("latencies")) latencies.add(latency(Fields.asObject(latency)));
        List<?> remote = record.rows("remote", 3);
        return new Experiment(
                location(record),
                record.has("dilation") ? instrument.dilated(record.small("dilation")) : instrument,
                record.choice("stage", Experiment.Stage.class),
                record.whole("pair"),
                record.whole("start"),
                record.whole("wall"),
                record.whole("pause"),
                record.whole("hits"),
                record.whole("selected"),
                visits(record),
                latencies,
                health(record.list("health")),
                remote.isEmpty()
                        ? Experiment.Remote.NONE
                        : new Experiment.Remote(
                                asCount(remote.get(0)), asCount(remote.get(1)), asCount(remote.get(2))));
    }

    private Latency latency(Fields record) {
        List<?> rows = record.rows("histogram", 2);
        var histogram = new ArrayList<Latency.Bucket>();
        for (int at = 0; at < rows.size(); at += 2) {
            histogram.add(new Latency.Bucket(asCount(rows.get(at)), asCount(rows.get(at + 1))));
        }
        return new Latency(
                defined(names, record.whole("point")),
                record.whole("arrivals"),
                record.whole("departures"),
                record.whole("in-flight"),
                histogram);
    }

    private static Health health(List<?> counters) {
        long[] c = new long[HEALTH_COUNTERS];
        for (int i = 0; i < Math.min(c.length, counters.size()); i++) c[i] = asWhole(counters.get(i));
        var health = new Health(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]);
        return health.equals(Health.UNKNOWN) ? Health.UNKNOWN : health;
    }

    private Tally tally(Fields record) {
        List<?> rows = record.rows("samples", 3);
        var samples = new ArrayList<Tally.Samples>(rows.size() / 3);
        for (int at = 0; at < rows.size(); at += 3) {
            samples.add(new Tally.Samples(
                    defined(stacks, asWhole(rows.get(at))), asCount(rows.get(at + 1)), asCount(rows.get(at + 2))));
        }
        return new Tally(
                record.whole("start"),
                record.whole("wall"),
                record.whole("pause"),
                visits(record),
                samples,
                ranks(record));
    }

    private static List<Tally.RankWork> ranks(Fields record) {
        List<?> rows = record.has("ranks") ? record.rows("ranks", 3) : List.of();
        var ranks = new ArrayList<Tally.RankWork>(rows.size() / 3);
        for (int at = 0; at < rows.size(); at += 3)
            ranks.add(new Tally.RankWork(
                    (int) Math.min(Integer.MAX_VALUE, asCount(rows.get(at))),
                    asCount(rows.get(at + 1)),
                    asCount(rows.get(at + 2))));
        return ranks;
    }

    private static Reading reading(Fields record) {
        return new Reading(
                record.whole("at"),
                record.number("busy"),
                record.whole("resident"),
                record.number("switches"),
                record.number("megahertz"),
                record.number("stolen"));
    }

    private List<Throughput> visits(Fields record) {
        List<?> rows = record.rows("visits", 2);
        var visits = new ArrayList<Throughput>(rows.size() / 2);
        for (int at = 0; at < rows.size(); at += 2) {
            visits.add(new Throughput(defined(names, asWhole(rows.get(at))), asWhole(rows.get(at + 1))));
        }
        return pool.visits(visits);
    }

    private Location location(Fields record) {
        return defined(locations, record.whole("location"));
    }

    private static <T> T defined(Map<Long, T> table, long id) {
        T value = table.get(id);
        if (value == null) throw new IllegalArgumentException("it uses the id " + id + ", which no line defines");
        return value;
    }
}
