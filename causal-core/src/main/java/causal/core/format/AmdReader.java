package causal.core.format;

import causal.core.Latency;
import causal.core.Location;
import causal.core.Throughput;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Reads the JSON of AMD's tool and of Omnitrace, one experiment at a time. */
final class AmdReader {
    private static final List<Set<String>> PATH_TO_RECORDS =
            List.of(Set.of("rocprofsys", "omnitrace"), Set.of("causal"), Set.of("records"));

    private final String source;
    private final ProfileBuilder profile;
    private final Pool pool;
    private final Damage damage;
    private int runCount;

    AmdReader(String source, ProfileBuilder profile, Pool pool, Damage damage) {
        this.source = source;
        this.profile = profile;
        this.pool = pool;
        this.damage = damage;
    }

    void read(InputStream in) throws IOException {
        try (JsonParser parser = Json.FACTORY.createParser(TextFiles.reader(in))) {
            try {
                while (parser.nextToken() != null) descend(parser, 0);
            } catch (StreamConstraintsException e) {
                throw new Limits.Exceeded("a name", Limits.NAME_CHARS, "characters");
            } catch (JsonProcessingException e) {
                damage.remark("it is cut short or damaged at line "
                        + parser.currentLocation().getLineNr() + "; only the experiments before that were read.");
            }
        }
    }

    private void descend(JsonParser parser, int level) throws IOException {
        if (level == PATH_TO_RECORDS.size() && parser.isExpectedStartArrayToken()) {
            while (parser.nextToken() != JsonToken.END_ARRAY) run(parser);
        } else if (level < PATH_TO_RECORDS.size() && parser.isExpectedStartObjectToken()) {
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                if (PATH_TO_RECORDS.get(level).contains(key)) descend(parser, level + 1);
                else skip(parser);
            }
        } else {
            skip(parser);
        }
    }

    private void run(JsonParser parser) throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            skip(parser);
            return;
        }
        var run = new ImportedRun(pool);
        long startNanos = 0;
        try {
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                switch (key) {
                    case "startup_time" -> startNanos = nanos(parser);
                    case "runtime" -> run.runtime(nanos(parser));
                    case "experiments" -> each(parser, record -> experiment(record, run));
                    case "samples" -> each(parser, record -> samples(record, run));
                    default -> skip(parser);
                }
            }
        } catch (JsonProcessingException cut) {
            run.finish(source + "#" + ++runCount, startNanos, profile);
            throw cut;
        }
        run.finish(source + "#" + ++runCount, startNanos, profile);
    }

    private void experiment(Fields record, ImportedRun run) {
        long duration = record.whole("duration");
        int speedup = record.small("virtual_speedup");
        if (speedup < 0) throw new IllegalArgumentException("the speedup is negative");
        var throughputs = new ArrayList<Throughput>();
        var latencies = new ArrayList<Latency>();
        boolean wrapped = duration < 0;
        for (Object item : record.list("progress_points")) {
            Fields point = Fields.asObject(item);
            String name = pool.share(point.text("name"));
            long delta = point.wholeOrZero("delta");
            long arrivals = point.wholeOrZero("arrival");
            long departures = point.wholeOrZero("departure");
            wrapped |= delta < 0 || arrivals < 0 || departures < 0;
            if (wrapped) break;
            if (delta > 0) {
                throughputs.add(new Throughput(name, delta));
            } else if (arrivals > 0) {
                latencies.add(new Latency(name, arrivals, departures, duration, List.of()));
                damage.remark("this format does not count requests in flight, so its latencies assume one at a time.");
            }
        }
        if (wrapped) {
            damage.setAsideWrapped();
            return;
        }
        run.experiment(
                selection(record.object("selection"), run),
                speedup,
                duration,
                Math.max(0, record.wholeOrZero("total_delay")),
                Math.max(0, record.wholeOrZero("selected")),
                throughputs,
                latencies);
    }

    private static Location selection(Fields selection, ImportedRun run) {
        Fields info = selection.object("info");
        String function = function(info);
        String file = info.textOrEmpty("file");
        int line = info.has("line") ? info.small("line") : 0;
        boolean isLine = selection.wholeOrZero("symbol_address") == 0 && !file.isEmpty();
        return run.describe(isLine ? Location.line(file, line) : Location.function(function), file, line, function);
    }

    private static void samples(Fields record, ImportedRun run) {
        String function = record.has("info") ? function(record.object("info")) : "";
        String name = record.has("location") ? record.text("location") : function;
        run.samples(run.location(name), function, record.count("count"));
    }

    private static String function(Fields info) {
        String demangled = info.textOrEmpty("dfunc");
        return demangled.isEmpty() ? info.textOrEmpty("func") : demangled;
    }

    private void each(JsonParser parser, Consumer<Fields> action) throws IOException {
        if (!parser.isExpectedStartArrayToken()) {
            skip(parser);
            return;
        }
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            Object item = Json.value(parser);
            try {
                if (item != null) action.accept(Fields.asObject(item));
            } catch (IllegalArgumentException e) {
                damage.skip(parser.currentLocation().getLineNr(), e);
            }
        }
    }

    private static long nanos(JsonParser parser) throws IOException {
        return Json.value(parser) instanceof Number nanos ? nanos.longValue() : 0;
    }

    /** Unlike skipChildren, this keeps to the limit on nesting. */
    private static void skip(JsonParser parser) throws IOException {
        Json.value(parser);
    }
}
