package causal.core.format;

import causal.core.Latency;
import causal.core.Location;
import causal.core.Throughput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.StringTokenizer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads Coz's text in all its forms, and its JSON Lines. */
final class CozReader {
    private static final Pattern AFTER_THE_POINTS =
            Pattern.compile("(\\{\\s*\"type\"\\s*:\\s*\")?(exp|run|sam|sta|shu)");

    private final String source;
    private final ProfileBuilder profile;
    private final Pool pool;
    private final Damage damage;
    private @Nullable ImportedRun run;
    private @Nullable Window window;
    private long startNanos;
    private int runCount;

    /** An experiment whose points are still to come. */
    private record Window(
            Location location,
            int speedupPercent,
            long durationNanos,
            long selectedSamples,
            List<Throughput> throughputs,
            List<Latency> latencies) {}

    CozReader(String source, ProfileBuilder profile, Pool pool, Damage damage) {
        this.source = source;
        this.profile = profile;
        this.pool = pool;
        this.damage = damage;
    }

    void read(Lines lines) throws IOException {
        for (String line = lines.next(); line != null; line = lines.next()) {
            if (line.startsWith("#")) continue;
            try {
                accept(line.startsWith("{") ? Json.line(line) : fields(line));
            } catch (IllegalArgumentException e) {
                // Unless it plainly began something else, the line may have held this experiment's visits.
                if (AFTER_THE_POINTS.matcher(line).lookingAt()) endWindow();
                window = null;
                damage.skip(lines.number(), e);
            }
        }
        if (window != null && window.throughputs.isEmpty() && window.latencies.isEmpty()) {
            window = null;
            damage.skip(lines.number(), new IllegalArgumentException("the last experiment has no progress point"));
        }
        endRun();
    }

    private static Fields fields(String line) {
        var fields = new HashMap<String, String>();
        var words = new StringTokenizer(line, "\t");
        String type = words.nextToken().strip().toLowerCase(Locale.ROOT);
        while (words.hasMoreTokens()) {
            String word = words.nextToken();
            int equals = word.indexOf('=');
            if (equals < 0) continue;
            String key = word.substring(0, equals).strip().toLowerCase(Locale.ROOT);
            fields.put(key, word.substring(equals + 1).strip());
        }
        // Last, since the old progress-point record has a field of this name.
        fields.put("type", type);
        return Fields.asObject(fields);
    }

    private void accept(Fields record) {
        switch (record.text("type")) {
            case "startup" -> {
                endRun();
                startNanos = record.wholeOrZero("time");
            }
            case "experiment" -> beginWindow(record);
            case "throughput-point", "throughput_point", "progress-point", "progress_point" -> throughput(record);
            case "latency-point", "latency_point" -> latency(record);
            case "runtime" -> {
                endWindow();
                run().runtime(record.whole("time"));
            }
            case "samples" -> {
                endWindow();
                run().samples(run().location(record.text("location")), "", record.count("count"));
            }
            case "shutdown" -> endWindow();
            default -> {
                if (window != null && !window.throughputs.isEmpty()) endWindow();
                throw new IllegalArgumentException("its type is unknown");
            }
        }
    }

    private void beginWindow(Fields record) {
        endWindow();
        double speedup = record.number("speedup");
        if (speedup < 0 || speedup > 1) throw new IllegalArgumentException("the speedup is not between 0 and 1");
        long duration = record.whole("duration");
        if (duration < 0) {
            damage.setAsideWrapped();
            return;
        }
        long selected = record.wholeOrZero(record.has("selected_samples") ? "selected_samples" : "selected-samples");
        window = new Window(
                run().location(record.text("selected")),
                (int) Math.round(100 * speedup),
                duration,
                Math.max(0, selected),
                new ArrayList<>(),
                new ArrayList<>());
    }

    private void throughput(Fields record) {
        if (window == null) return;
        long delta = record.whole("delta");
        if (delta < 0) setAsideWrapped();
        else window.throughputs.add(new Throughput(pool.share(record.text("name")), delta));
    }

    private void latency(Fields record) {
        if (window == null) return;
        long arrivals = record.whole("arrivals");
        long departures = record.whole("departures");
        if (arrivals < 0 || departures < 0) {
            setAsideWrapped();
            return;
        }
        // Coz reads begins before ends, so with nothing in flight their unsigned difference can wrap.
        double inFlight = record.number("difference");
        if (inFlight < 0 || inFlight >= 0x1p63) inFlight = 0;
        long inFlightNanos = Math.round(inFlight * (double) window.durationNanos);
        window.latencies.add(
                new Latency(pool.share(record.text("name")), arrivals, departures, inFlightNanos, List.of()));
    }

    private void setAsideWrapped() {
        window = null;
        damage.setAsideWrapped();
    }

    private void endWindow() {
        Window done = window;
        window = null;
        if (done == null) return;
        run().experiment(
                        done.location,
                        done.speedupPercent,
                        done.durationNanos,
                        0,
                        done.selectedSamples,
                        done.throughputs,
                        done.latencies);
    }

    private void endRun() {
        endWindow();
        if (run != null) run.finish(source + "#" + ++runCount, startNanos, profile);
        run = null;
    }

    private ImportedRun run() {
        if (run == null) run = new ImportedRun(pool);
        return run;
    }
}
