package causal.core.format;

import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Throughput;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.Map;

/** Writes AMD's {@code experiments.json}, keys in its order. The journal holds no addresses, so they are 0. */
final class AmdExport implements Export {
    /** Readers tell a function from a line only by whether this address is zero. */
    private static final long SOME_SYMBOL_ADDRESS = 1;

    private final JsonGenerator json;
    private long index;
    private long globalDelayNanos;

    /** A location as this format's readers put it together again. */
    private record Place(String file, int line, String function) {
        static Place of(LocationInfo info) {
            String name = info.location().name();
            if (info.location().kind() == Location.Kind.FUNCTION) return new Place(info.file(), info.line(), name);
            int colon = name.lastIndexOf(':');
            try {
                int line = Integer.parseInt(name.substring(colon + 1));
                return new Place(name.substring(0, Math.max(0, colon)), line, info.function());
            } catch (NumberFormatException e) {
                return new Place(name, 0, info.function());
            }
        }
    }

    AmdExport(OutputStream out) throws IOException {
        json = Json.FACTORY.createGenerator(out);
        json.writeStartObject();
        json.writeObjectFieldStart("rocprofsys");
        json.writeObjectFieldStart("causal");
        json.writeArrayFieldStart("records");
    }

    @Override
    public void beginRun(RunSummary run) throws IOException {
        index = 0;
        globalDelayNanos = 0;
        json.writeStartObject();
        json.writeNumberField("startup_time", run.info().startEpochNanos());
        json.writeArrayFieldStart("experiments");
    }

    @Override
    public void experiment(RunSummary run, Experiment experiment) throws IOException {
        long period = run.info().samplingPeriodNanos();
        long start = run.info().startEpochNanos() + experiment.startNanos();
        globalDelayNanos += experiment.pauseNanos();
        json.writeStartObject();
        json.writeNumberField("index", ++index);
        json.writeNumberField("virtual_speedup", experiment.changePercent());
        json.writeNumberField("sampling_period", period);
        json.writeNumberField("start_time", start);
        json.writeNumberField("end_time", start + experiment.wallNanos());
        json.writeNumberField("experiment_time", experiment.wallNanos());
        json.writeNumberField("batch_size", 1);
        json.writeNumberField("duration", experiment.durationNanos());
        json.writeNumberField("scaling_factor", period > 0 ? experiment.wallNanos() / period : 0);
        json.writeNumberField("selected", experiment.selectedSamples());
        json.writeNumberField("sample_delay", period * experiment.changePercent() / 100);
        json.writeNumberField("delay_scaling", BigDecimal.valueOf(experiment.changePercent(), 2));
        json.writeNumberField("total_delay", experiment.pauseNanos());
        json.writeNumberField("global_delay", globalDelayNanos);
        selection(run.details(experiment.location()));
        json.writeArrayFieldStart("progress_points");
        for (Throughput point : run.throughputs(experiment)) point(point.point(), point.visits(), 0, 0);
        for (Latency point : run.latencies(experiment)) point(point.point(), 0, point.arrivals(), point.departures());
        json.writeEndArray();
        endLine();
    }

    @Override
    public void endRun(RunSummary run) throws IOException {
        json.writeEndArray();
        json.writeNumberField("runtime", run.runtimeNanos());
        json.writeArrayFieldStart("samples");
        for (Map.Entry<Location, Long> samples : run.samples().entrySet()) {
            samples(run.details(samples.getKey()), samples.getValue());
        }
        json.writeEndArray();
        endLine();
    }

    @Override
    public void finish() throws IOException {
        json.writeEndArray();
        json.writeEndObject();
        json.writeEndObject();
        endLine();
        json.close();
    }

    private void selection(LocationInfo info) throws IOException {
        Place place = Place.of(info);
        json.writeObjectFieldStart("selection");
        json.writeNumberField("address", 0);
        json.writeNumberField("symbol_address", info.location().kind() == Location.Kind.LINE ? 0 : SOME_SYMBOL_ADDRESS);
        json.writeObjectFieldStart("info");
        addressRange();
        json.writeNumberField("load_address", 0);
        json.writeNumberField("line", place.line);
        json.writeStringField("func", place.function);
        json.writeStringField("file", place.file);
        noInlines();
        dwarfInfo(place);
        json.writeStringField("dfunc", place.function);
        json.writeEndObject();
        json.writeEndObject();
    }

    private void point(String name, long delta, long arrivals, long departures) throws IOException {
        json.writeStartObject();
        json.writeNumberField("hash", Integer.toUnsignedLong(name.hashCode()));
        json.writeStringField("name", name);
        json.writeNumberField("delta", delta);
        json.writeNumberField("arrival", arrivals);
        json.writeNumberField("departure", departures);
        json.writeEndObject();
    }

    private void samples(LocationInfo info, long count) throws IOException {
        Place place = Place.of(info);
        json.writeStartObject();
        json.writeNumberField("count", count);
        json.writeStringField("location", info.location().name());
        json.writeObjectFieldStart("info");
        json.writeNumberField("address", 0);
        json.writeNumberField("line", place.line);
        json.writeStringField("file", place.file);
        json.writeStringField("func", place.function);
        json.writeStringField("dfunc", place.function);
        dwarfInfo(place);
        noInlines();
        json.writeEndObject();
        json.writeObjectFieldStart("dlinfo");
        json.writeEndObject();
        endLine();
    }

    private void dwarfInfo(Place place) throws IOException {
        json.writeArrayFieldStart("dwarf_info");
        if (!place.file.isEmpty()) {
            json.writeStartObject();
            json.writeStringField("file", place.file);
            json.writeNumberField("line", place.line);
            json.writeNumberField("col", 0);
            addressRange();
            json.writeNumberField("discriminator", 0);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void addressRange() throws IOException {
        json.writeObjectFieldStart("address");
        json.writeNumberField("low", 0);
        json.writeNumberField("high", 0);
        json.writeEndObject();
    }

    private void noInlines() throws IOException {
        json.writeArrayFieldStart("inlines");
        json.writeEndArray();
    }

    /** One item a line keeps the file usable with grep and editors. */
    private void endLine() throws IOException {
        json.writeEndObject();
        json.writeRaw('\n');
    }
}
