package causal.core.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Turns one small JSON object at a time into {@link Fields}. */
final class Json {
    static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .rootValueSeparator("")
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Limits.NESTING)
                    .maxStringLength(Limits.LINE_BYTES)
                    .maxNameLength(Limits.NAME_CHARS)
                    .build())
            .build();

    private static final JSON TREES = JSON.builder(FACTORY)
            .disable(JSON.Feature.USE_DEFERRED_MAPS, JSON.Feature.FAIL_ON_DUPLICATE_MAP_KEYS)
            .build();

    private Json() {}

    /** Throws IllegalArgumentException unless the line is exactly one object. */
    static Fields line(String line) {
        try (JsonParser parser = FACTORY.createParser(line)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) throw new IllegalArgumentException("not an object");
            Fields fields = Fields.asObject(value(parser));
            if (parser.nextToken() != null) throw new IllegalArgumentException("text after the record");
            return fields;
        } catch (IOException e) {
            throw new IllegalArgumentException("not complete JSON", e);
        }
    }

    /** The value that starts at the parser's current token, as maps, lists, numbers and text. */
    static @Nullable Object value(JsonParser parser) throws IOException {
        try {
            return TREES.anyFrom(parser);
        } catch (StreamConstraintsException e) {
            if (parser.getParsingContext().getNestingDepth() < Limits.NESTING) throw e;
            throw new Limits.Exceeded("the nesting", Limits.NESTING, "levels");
        }
    }
}
