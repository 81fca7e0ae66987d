package causal.analysis.formats.data;

import causal.analysis.verdicts.StackGain;
import causal.analysis.views.CallTree;
import causal.analysis.views.Report;
import causal.core.Location;
import causal.core.LocationInfo;
import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** The sampled stacks in pprof's format, with time and gain as two sample types. Its profile.proto has the numbers. */
public final class Pprof {
    private static final int SAMPLE_TYPE = 1;
    private static final int SAMPLE = 2;
    private static final int LOCATION = 4;
    private static final int FUNCTION = 5;
    private static final int STRING_TABLE = 6;
    private static final int DEFAULT_SAMPLE_TYPE = 14;

    private interface Fields {
        void write(CodedOutputStream out) throws IOException;
    }

    private record Place(String function, String file, int line) {}

    private final Report report;
    private final CodedOutputStream out;
    private final Map<String, Integer> strings = new LinkedHashMap<>(Map.of("", 0));
    private final Map<Place, Integer> locations = new HashMap<>();
    private final Map<List<String>, Integer> functions = new HashMap<>();

    private Pprof(Report report, CodedOutputStream out) {
        this.report = report;
        this.out = out;
    }

    /** It leaves the stream open. */
    public static void write(Report report, OutputStream stream) throws IOException {
        var zipped = new GZIPOutputStream(stream);
        var out = CodedOutputStream.newInstance(zipped);
        new Pprof(report, out).writeProfile();
        out.flush();
        zipped.finish();
    }

    private void writeProfile() throws IOException {
        out.writeByteArray(SAMPLE_TYPE, numbers(string("time"), string("nanoseconds")));
        out.writeByteArray(SAMPLE_TYPE, numbers(string("gain"), string("ppm")));
        out.writeInt64(DEFAULT_SAMPLE_TYPE, string(report.metrics().isEmpty() ? "time" : "gain"));
        for (StackGain stack : report.stackGains()) {
            List<Integer> innermostFirst = new ArrayList<>();
            for (Place place : placesOf(stack)) innermostFirst.add(0, location(place));
            out.writeByteArray(SAMPLE, message(sample -> {
                for (int location : innermostFirst) sample.writeUInt64(1, location);
                sample.writeInt64(2, Math.round(stack.nanos()));
                sample.writeInt64(2, FoldedStacks.partsPerMillion(stack.gain()));
            }));
        }
        for (String text : strings.keySet()) out.writeString(STRING_TABLE, text);
    }

    /** A line is no frame of its own there, but the place in its function. */
    private List<Place> placesOf(StackGain stack) {
        List<Place> places = new ArrayList<>();
        for (CallTree.Step step : CallTree.path(stack)) {
            Location.Kind kind = step.isLine() ? Location.Kind.LINE : Location.Kind.FUNCTION;
            LocationInfo info = report.names().details(Location.of(kind, step.name()));
            Location function = stack.stack().function();
            boolean isInLast = step.isLine()
                    && function != null
                    && !places.isEmpty()
                    && places.get(places.size() - 1).function.equals(function.name());
            String name = isInLast ? places.remove(places.size() - 1).function : step.name();
            places.add(new Place(name, info.file(), step.isLine() ? info.line() : 0));
        }
        return places;
    }

    private int location(Place place) throws IOException {
        Integer known = locations.get(place);
        if (known != null) return known;
        int id = locations.size() + 1;
        locations.put(place, id);
        byte[] line = numbers(function(place), place.line);
        out.writeByteArray(LOCATION, message(location -> {
            location.writeUInt64(1, id);
            location.writeByteArray(4, line);
        }));
        return id;
    }

    private int function(Place place) throws IOException {
        List<String> key = List.of(place.function, place.file);
        Integer known = functions.get(key);
        if (known != null) return known;
        int id = functions.size() + 1;
        functions.put(key, id);
        out.writeByteArray(FUNCTION, numbers(id, string(place.function), 0, string(place.file)));
        return id;
    }

    private int string(String text) {
        return strings.computeIfAbsent(text, first -> strings.size());
    }

    /** A message whose first fields are these. */
    private static byte[] numbers(long... values) throws IOException {
        return message(fields -> {
            for (int i = 0; i < values.length; i++) fields.writeInt64(i + 1, values[i]);
        });
    }

    private static byte[] message(Fields fields) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = CodedOutputStream.newInstance(bytes, 64);
        fields.write(out);
        out.flush();
        return bytes.toByteArray();
    }
}
