package causal.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import causal.core.Binary;
import causal.core.Experiment;
import causal.core.Health;
import causal.core.Joined;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Reading;
import causal.core.RunInfo;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.zip.CRC32;

/** Spells one run's records as lines. A name, location or stack is defined on a line before its first use. */
public final class JournalEncoder {
    static final int VERSION = 1;
    static final List<String> SETTING_FIELDS = List.of("thread", "lock", "woke", "library", "callee", "process");
    static final String PRODUCT = "rocprof-sys-causal";

    /** Keeps the header far below the longest line, even when every character needs an escape. */
    private static final int COMMAND_CHARS = 1 << 20;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final JsonGenerator json = Json.FACTORY.createGenerator(bytes);
    private final Map<String, Integer> names = new HashMap<>();
    private final Map<Location, Integer> locations = new HashMap<>();
    private final Map<Stack, Integer> stacks = new HashMap<>();
    private final String shortId;

    public JournalEncoder(String runId) throws IOException {
        var checksum = new CRC32();
        checksum.update(runId.getBytes(UTF_8));
        shortId = Long.toString(checksum.getValue(), Character.MAX_RADIX);
    }

    /** The names and stacks that it remembers. */
    int definitions() {
        return names.size() + stacks.size();
    }

    /** The lines made since the last call. */
    public byte[] take() throws IOException {
        json.flush();
        byte[] lines = bytes.toByteArray();
        bytes.reset();
        return lines;
    }

    public void source(LocationInfo info) throws IOException {
        if (info.location().kind() == Location.Kind.CONTEXT) {
            members(info);
            return;
        }
        begin("source", info.location());
        field("file", info.file());
        field("line", info.line());
        field("function", info.function());
        field("module", info.module());
        field("text", info.sourceText());
        if (!info.sourceChecksum().isEmpty()) field("checksum", info.sourceChecksum());
        end();
    }

    private void members(LocationInfo context) throws IOException {
        long[] ids = new long[context.members().size()];
        int at = 0;
        for (Location member : context.members()) ids[at++] = location(member);
        begin("members", context.location());
        numbers("members", ids);
        end();
    }

    /** A reader that skips unknown fields would take the other kinds for plain ones. */
    private static String typeOf(Experiment experiment) {
        if (experiment.isSelfTest()) return "self-test";
        if (experiment.instrument().dilationPercent() > 0) return "dilated-experiment";
        if (experiment.countsWork()) return "work-experiment";
        return experiment.location().isWide() ? "wide-experiment" : "experiment";
    }

    void experiment(Experiment experiment) throws IOException {
        long[] visits = visits(experiment.throughputs());
        for (Latency latency : experiment.latencies()) name(latency.point());
        int dilation = experiment.instrument().dilationPercent();
        begin(typeOf(experiment), experiment.location());
        field(
                "speedup",
                experiment.isSelfTest() ? experiment.instrument().speedupPercent() : experiment.changePercent());
        if (dilation > 0) {
            Experiment.Remote remote = experiment.remote();
            field("dilation", dilation);
            numbers("remote", remote.missingNanos(), remote.samples(), remote.nanos());
        }
        field("stage", experiment.stage());
        field("pair", experiment.pair());
        stretch(experiment.startNanos(), experiment.wallNanos(), experiment.pauseNanos());
        field("hits", experiment.selectedSamples());
        field("selected", experiment.selectedNanos());
        numbers("visits", visits);
        if (!experiment.latencies().isEmpty()) {
            json.writeArrayFieldStart("latencies");
            for (Latency latency : experiment.latencies()) latency(latency);
            json.writeEndArray();
        }
        Health health = experiment.health();
        numbers(
                "health",
                health.samples(),
                health.lostSamples(),
                health.failedUnwinds(),
                health.pausedNanos(),
                health.overshootNanos(),
                health.outsideWaitNanos(),
                health.stolenNanos(),
                health.otherLoadNanos());
        end();
    }

    public void tally(Tally tally) throws IOException {
        long[] visits = visits(tally.visits());
        long[] rows = new long[3 * tally.samples().size()];
        int at = 0;
        for (Tally.Samples samples : tally.samples()) {
            rows[at++] = stack(samples.stack());
            rows[at++] = samples.count();
            rows[at++] = samples.nanos();
        }
        begin("tally");
        stretch(tally.startNanos(), tally.wallNanos(), tally.pauseNanos());
        numbers("visits", visits);
        numbers("samples", rows);
        if (!tally.ranks().isEmpty())
            numbers(
                    "ranks",
                    tally.ranks().stream()
                            .flatMapToLong(work -> LongStream.of(work.rank(), work.count(), work.nanos()))
                            .toArray());
        end();
    }

    void reading(Reading reading) throws IOException {
        begin("reading");
        field("at", reading.atNanos());
        rate("busy", reading.busyProcessors());
        field("resident", reading.residentBytes());
        rate("switches", reading.switchesPerSecond());
        rate("megahertz", reading.megahertz());
        rate("stolen", reading.stolenShare());
        end();
    }

    void text(String type, String text) throws IOException {
        begin(type);
        field("text", text);
        end();
    }

    public void ranks(Location location, List<Integer> ranks) throws IOException {
        begin("ranks", location);
        numbers("ranks", ranks.stream().mapToLong(Integer::longValue).toArray());
        end();
    }

    void binary(Binary binary) throws IOException {
        begin("binary");
        field("name", binary.name());
        field("build", binary.build());
        end();
    }

    void lost(Loss loss) throws IOException {
        begin("lost");
        field("experiments", loss.experiments());
        field("others", loss.otherRecords());
        end();
    }

    void header(RunInfo run) throws IOException {
        begin("run");
        field("journal", PRODUCT);
        field("version", VERSION);
        field("id", run.id());
        field("epoch", run.startEpochNanos());
        field("build", run.build());
        field("scope", run.scope());
        field("mode", run.mode());
        field("sampler", run.sampler());
        field("period", run.samplingPeriodNanos());
        field("processors", run.processors());
        if (run.hosts() > 1) field("hosts", run.hosts());
        json.writeBooleanField("end-to-end", run.endToEnd());
        field("arguments", run.arguments());
        command(run.command());
        end();
    }

    void joined(Joined all) throws IOException {
        begin("joined");
        field("build", all.build());
        field("arguments", all.arguments());
        command(all.command());
        end();
    }

    private void command(List<String> words) throws IOException {
        json.writeArrayFieldStart("command");
        long room = COMMAND_CHARS;
        for (String word : words) {
            room -= Limits.fit(word).length() + 1;
            if (room >= 0) json.writeString(Limits.fit(word));
        }
        json.writeEndArray();
    }

    private void latency(Latency latency) throws IOException {
        json.writeStartObject();
        field("point", name(latency.point()));
        field("arrivals", latency.arrivals());
        field("departures", latency.departures());
        field("in-flight", latency.inFlightNanos());
        json.writeArrayFieldStart("histogram");
        for (Latency.Bucket bucket : latency.histogram()) {
            json.writeNumber(bucket.nanos());
            json.writeNumber(bucket.count());
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private long[] visits(List<Throughput> points) throws IOException {
        long[] rows = new long[2 * points.size()];
        int at = 0;
        for (Throughput point : points) {
            rows[at++] = name(point.point());
            rows[at++] = point.visits();
        }
        return rows;
    }

    private int name(String name) throws IOException {
        Integer known = names.get(name);
        if (known != null) return known;
        int id = define("name", names, name);
        field("text", name);
        end();
        return id;
    }

    private int location(Location location) throws IOException {
        Integer known = locations.get(location);
        if (known != null) return known;
        int id = define("location", locations, location);
        field("kind", location.kind());
        field("name", location.name());
        if (location.isCallSite()) field("caller", location.caller());
        end();
        return id;
    }

    private int stack(Stack stack) throws IOException {
        Integer known = stacks.get(stack);
        if (known != null) return known;
        long[] frames = new long[stack.frames().size()];
        for (int i = 0; i < frames.length; i++) frames[i] = name(stack.frames().get(i));
        int location = stack.location() == null ? -1 : location(stack.location());
        int function = stack.function() == null ? -1 : location(stack.function());
        int caller = stack.caller().isEmpty() ? -1 : name(stack.caller());
        Stack.Setting setting = stack.setting();
        List<String> texts = List.of(
                setting.thread(),
                setting.lock(),
                setting.wokeAt(),
                setting.library(),
                setting.callee(),
                setting.process());
        for (String text : texts) {
            if (!text.isEmpty()) name(text);
        }
        int id = define("stack", stacks, stack);
        for (int i = 0; i < texts.size(); i++) {
            if (!texts.get(i).isEmpty()) field(SETTING_FIELDS.get(i), name(texts.get(i)));
        }
        if (setting.kernel() != Stack.Kernel.NONE) field("kernel", setting.kernel());
        if (setting.isBesideDevice()) json.writeBooleanField("beside-device", true);
        numbers("frames", frames);
        if (location >= 0) field("location", location);
        if (function >= 0) field("function", function);
        if (caller >= 0) field("caller", caller);
        field("activity", stack.activity());
        end();
        return id;
    }

    private <T> int define(String type, Map<T, Integer> table, T value) throws IOException {
        int id = table.size();
        table.put(value, id);
        begin(type);
        field("id", id);
        return id;
    }

    private void begin(String type, Location location) throws IOException {
        int id = location(location);
        begin(type);
        field("location", id);
    }

    private void begin(String type) throws IOException {
        json.writeStartObject();
        field("type", type);
        field("run", shortId);
    }

    private void end() throws IOException {
        json.writeEndObject();
        json.writeRaw('\n');
    }

    private void stretch(long startNanos, long wallNanos, long pauseNanos) throws IOException {
        field("start", startNanos);
        field("wall", wallNanos);
        field("pause", pauseNanos);
    }

    private void field(String key, long value) throws IOException {
        json.writeNumberField(key, value);
    }

    private void field(String key, String value) throws IOException {
        json.writeStringField(key, Limits.fit(value));
    }

    private void field(String key, Enum<?> value) throws IOException {
        field(key, value.name().toLowerCase(Locale.ROOT));
    }

    private void rate(String key, double value) throws IOException {
        json.writeNumberField(key, Double.isFinite(value) ? value : 0);
    }

    private void numbers(String key, long... values) throws IOException {
        json.writeFieldName(key);
        json.writeArray(values, 0, values.length);
    }
}
