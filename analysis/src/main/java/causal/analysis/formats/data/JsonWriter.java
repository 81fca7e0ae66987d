package causal.analysis.formats.data;

import causal.analysis.estimation.Estimate;
import causal.analysis.views.Units;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Streams one JSON document as chained calls. It is all ASCII, so no name can steer a terminal. */
public final class JsonWriter {
    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();
    private static final int DECIMALS = 3;

    /** Writes the fields of an object. */
    public interface Fields {
        void write(JsonWriter json) throws IOException;
    }

    /** Writes the fields of the object for one item. */
    public interface ItemFields<T> {
        void write(T item) throws IOException;
    }

    private final JsonGenerator generator;

    private JsonWriter(JsonGenerator generator) {
        this.generator = generator;
    }

    public static void document(Writer out, boolean indented, Fields fields) throws IOException {
        try (JsonGenerator generator = FACTORY.createGenerator(out)) {
            if (indented) generator.useDefaultPrettyPrinter();
            new JsonWriter(generator).element(fields);
        }
        out.write('\n');
    }

    public JsonWriter text(String name, String value) throws IOException {
        generator.writeStringField(name, value);
        return this;
    }

    public JsonWriter flag(String name, boolean value) throws IOException {
        generator.writeBooleanField(name, value);
        return this;
    }

    /** NaN stands for no value, and becomes null. */
    public JsonWriter number(String name, double value) throws IOException {
        generator.writeFieldName(name);
        writeNumber(value);
        return this;
    }

    public JsonWriter estimate(String name, @Nullable Estimate estimate) throws IOException {
        return number(name, estimate == null ? Double.NaN : estimate.value())
                .number(name + "_low", estimate == null ? Double.NaN : estimate.low())
                .number(name + "_high", estimate == null ? Double.NaN : estimate.high());
    }

    public JsonWriter texts(String name, Iterable<String> values) throws IOException {
        generator.writeArrayFieldStart(name);
        for (String value : values) generator.writeString(value);
        generator.writeEndArray();
        return this;
    }

    public JsonWriter numbers(String name, double[] values) throws IOException {
        generator.writeArrayFieldStart(name);
        for (double value : values) writeNumber(value);
        generator.writeEndArray();
        return this;
    }

    public JsonWriter object(String name, Fields fields) throws IOException {
        generator.writeFieldName(name);
        return element(fields);
    }

    public <T> JsonWriter objects(String name, Iterable<T> items, ItemFields<T> fields) throws IOException {
        return array(name, json -> {
            for (T item : items) element(same -> fields.write(item));
        });
    }

    /** The contents call {@link #element} for each object. */
    JsonWriter array(String name, Fields contents) throws IOException {
        generator.writeArrayFieldStart(name);
        contents.write(this);
        generator.writeEndArray();
        return this;
    }

    JsonWriter element(Fields fields) throws IOException {
        generator.writeStartObject();
        fields.write(this);
        generator.writeEndObject();
        return this;
    }

    private void writeNumber(double value) throws IOException {
        double rounded = Units.round(value, DECIMALS);
        if (!Double.isFinite(rounded)) generator.writeNull();
        else if (rounded % 1 == 0 && Math.abs(rounded) < 1e18) generator.writeNumber((long) rounded);
        else generator.writeNumber(rounded);
    }
}
