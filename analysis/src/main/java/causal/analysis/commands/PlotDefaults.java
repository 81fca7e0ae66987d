package causal.analysis.commands;

import causal.core.UserError;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Reads the defaults of AMD's viewer: a JSON object keyed by long option names, with _ for -. */
final class PlotDefaults {
    private PlotDefaults() {}

    static Path file() {
        return Path.of(System.getenv().getOrDefault("HOME", ""), ".rocprof-sys-causal-plot.json");
    }

    /** The file's settings as arguments, but for those that the command line gives and those that are unknown. */
    static List<String> arguments(Path file, ParseResult given) {
        List<String> arguments = new ArrayList<>();
        if (!Files.isRegularFile(file)) return arguments;
        try (JsonParser json = new JsonFactory().createParser(Files.newInputStream(file))) {
            if (json.nextToken() != JsonToken.START_OBJECT) throw new IOException("it is not a JSON object");
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                List<String> values = values(json);
                OptionSpec option = given.commandSpec().optionsMap().get("--" + key.replace('_', '-'));
                if (option == null || given.hasMatchedOption(option) || values.isEmpty()) continue;
                if (option.typeInfo().isMultiValue()) {
                    arguments.add(option.longestName());
                    arguments.addAll(values);
                } else {
                    arguments.add(option.longestName() + "=" + values.get(0));
                }
            }
        } catch (IOException e) {
            throw new UserError(
                    "cannot read " + file + ": "
                            + String.valueOf(e.getMessage()).lines().findFirst().orElse(""),
                    "Mend the file, or remove it.");
        }
        return arguments;
    }

    private static List<String> values(JsonParser json) throws IOException {
        List<String> values = new ArrayList<>();
        int depth = 0;
        do {
            JsonToken token = json.nextToken();
            if (token.isStructStart()) depth++;
            if (token.isStructEnd()) depth--;
            if (token.isScalarValue()
                    && token != JsonToken.VALUE_NULL
                    && !json.getText().isEmpty()) {
                values.add(json.getText());
            }
        } while (depth > 0);
        return values;
    }
}
