package causal.experiments.cli;

import causal.core.TerminalText;
import causal.core.UserError;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads a config file in AMD's JSON form, under any root key. */
final class JsonConfig {
    private static final int NESTING = 64;
    private static final String FORM = "Write {\"rocprof-sys\": {\"settings\": {\"NAME\": {\"value\": ...}}}}.";

    private JsonConfig() {}

    static void read(String content, String file, Config config) {
        var factory = new JsonFactoryBuilder()
                .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
                .streamReadConstraints(
                        StreamReadConstraints.builder().maxNestingDepth(NESTING).build())
                .build();
        try (JsonParser parser = factory.createParser(content)) {
            if (!readSettings(parser, file, config)) throw new UserError(file + " has no \"settings\".", FORM);
        } catch (JsonProcessingException e) {
            String line =
                    e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr();
            throw new UserError(
                    file + line + " is not valid JSON: " + TerminalText.inert(e.getOriginalMessage()) + ".", FORM);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean readSettings(JsonParser parser, String file, Config config) throws IOException {
        boolean found = false;
        int nameLine = 0;
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            JsonStreamContext here = parser.getParsingContext();
            JsonStreamContext parent = here.getParent();
            found |= isAt(here, "settings");
            if (token == JsonToken.FIELD_NAME && isAt(parent, "settings")) {
                nameLine = parser.currentTokenLocation().getLineNr();
            }
            if (!token.isScalarValue() || token == JsonToken.VALUE_NULL || !here.inObject()) continue;
            String place = file + ", line " + nameLine;
            if (isAt(here, "value") && isAt(parent.getParent(), "settings") && parent.inObject()) {
                config.set(parent.getCurrentName(), parser.getText(), place);
            } else if (isAt(parent, "settings") && isSetting(here.getCurrentName())) {
                config.set(here.getCurrentName(), parser.getText(), place);
            }
        }
        return found;
    }

    /** AMD's serializer puts keys of its own among the settings. */
    private static boolean isSetting(String key) {
        return key.toUpperCase(Locale.ROOT).startsWith(Setting.PREFIX);
    }

    private static boolean isAt(@Nullable JsonStreamContext context, String key) {
        return context != null && key.equalsIgnoreCase(context.getCurrentName());
    }
}
