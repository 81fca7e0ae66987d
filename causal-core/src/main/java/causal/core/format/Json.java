package causal.core.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns one small JSON object at a time into {@link Fields}. */
final class Json {
    static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .rootValueSeparator("")
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Limits.LINE_BYTES)
                    .maxNameLength(Limits.NAME_CHARS)
                    .build())
            .build();

    private Json() {}

    /** Throws IllegalArgumentException unless the line is exactly one object. */
    static Fields line(String line) {
        try (JsonParser parser = FACTORY.createParser(line)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) throw new IllegalArgumentException("not an object");
            Fields fields = object(parser, 1);
            if (parser.nextToken() != null) throw new IllegalArgumentException("text after the record");
            return fields;
        } catch (IOException e) {
            throw new IllegalArgumentException("not complete JSON", e);
        }
    }

    /** The value that starts at the parser's current token. */
    static @Nullable Object value(JsonParser parser, int depth) throws IOException {
        if (depth > Limits.NESTING) throw new Limits.Exceeded("the nesting", Limits.NESTING, "levels");
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(parser, depth);
            case START_ARRAY -> array(parser, depth);
            case VALUE_STRING -> parser.getText();
            case VALUE_NUMBER_INT ->
                parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? parser.getText()
                        : (Object) parser.getLongValue();
            case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> null;
        };
    }

    private static Fields object(JsonParser parser, int depth) throws IOException {
        var fields = new Fields();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            parser.nextToken();
            Object value = value(parser, depth + 1);
            if (value != null) fields.put(key, value);
        }
        return fields;
    }

    private static List<Object> array(JsonParser parser, int depth) throws IOException {
        var items = new ArrayList<Object>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            Object item = value(parser, depth + 1);
            items.add(item == null ? "" : item);
        }
        return items;
    }
}
