package causal.experiments.cli;

import causal.core.UserError;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and spells a config file of {@code NAME = value} lines. */
final class TextConfig {
    private static final int LONGEST_VALUE = 1 << 16;
    private static final int ALL_VALUES = 1 << 22;
    static final String ENVIRONMENT = "$env:";
    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?is)(?:export\\s++)?((?:\\$env:|\\$)?+[\\w.-]{1,200}+)\\s*+=(.*)");
    private static final Pattern EXACT_ASSIGNMENT =
            Pattern.compile("(?is)\\s*+((?:\\$env:)?+[\\w.-]{1,200}+)\\s*+:=(.*)");
    /** Not {@code $env{X}} or {@code $cfg{X}}, which are placeholders. */
    private static final Pattern REFERENCE = Pattern.compile("\\$(env:)?+([A-Za-z_]\\w*+)(?!\\{)");

    private final Map<String, String> variables = new HashMap<>();
    private final String file;
    private final Config config;
    private long expandedChars;

    TextConfig(String file, Config config) {
        this.file = file;
        this.config = config;
    }

    void read(String content) {
        List<String> lines = content.lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String place = file + ", line " + (i + 1);
            Matcher exact = EXACT_ASSIGNMENT.matcher(lines.get(i));
            String line = withoutComment(lines.get(i).replace('\u00A0', ' ')).strip();
            if (exact.matches()) store(exact.group(1), jsonString(exact.group(2), place), place);
            else if (!line.isEmpty()) assign(line, place);
        }
    }

    /** A line that reads back as exactly this value. */
    static String line(String name, String value, boolean quoted) {
        if (REFERENCE.matcher(value).find() || value.matches("(?s).*[\"'\\n\\r\\u00A0].*")) {
            return name + " := \"" + new String(JsonStringEncoder.getInstance().quoteAsString(value)) + '"';
        }
        boolean needsQuotes = quoted || value.contains("#") || !value.equals(value.strip());
        return name + " = " + (needsQuotes ? '"' + value + '"' : value);
    }

    private static String jsonString(String text, String place) {
        try (JsonParser parser = new JsonFactory().createParser(text)) {
            if (parser.nextToken() != JsonToken.VALUE_STRING) throw new JsonParseException("not a string");
            return parser.getText();
        } catch (IOException e) {
            throw new UserError(place + " has no JSON string after :=.", "Write NAME := \"value\", or NAME = value.");
        }
    }

    private void assign(String line, String place) {
        Matcher parts = ASSIGNMENT.matcher(line);
        if (!parts.matches()) {
            throw new UserError(
                    place + " is not a setting: " + Text.quoted(line) + ".",
                    "Write NAME = value, or start the line with # to make it a comment.");
        }
        store(parts.group(1), expand(unquoted(parts.group(2).strip()), place), place);
    }

    private void store(String name, String value, String place) {
        if (name.regionMatches(true, 0, ENVIRONMENT, 0, ENVIRONMENT.length())) {
            config.export(name.substring(ENVIRONMENT.length()), value);
        } else if (name.startsWith("$")) {
            variables.put(name.substring(1).toUpperCase(Locale.ROOT), value);
        } else {
            config.set(name, value, place);
        }
    }

    private String expand(String value, String place) {
        var expanded = new StringBuilder();
        Matcher reference = REFERENCE.matcher(value);
        while (expanded.length() <= LONGEST_VALUE && reference.find()) {
            String name = reference.group(2);
            String text = reference.group(1) == null
                    ? variable(name, place)
                    : config.environment().getOrDefault(name, "");
            reference.appendReplacement(expanded, Matcher.quoteReplacement(text));
        }
        reference.appendTail(expanded);
        expandedChars += expanded.length();
        if (expanded.length() > LONGEST_VALUE || expandedChars > ALL_VALUES) {
            throw new UserError(
                    place + " makes a value of over " + LONGEST_VALUE + " characters, or too many long ones.",
                    "Shorten it.");
        }
        return expanded.toString();
    }

    private String variable(String name, String place) {
        String key = name.toUpperCase(Locale.ROOT);
        String own = variables.get(key);
        if (own != null) return own;
        Value setting = config.settings().get(key);
        if (setting != null) return setting.text();
        throw new UserError(
                place + " uses " + Text.quoted("$" + name) + ", which no earlier line defines.",
                "Define it first, or read the environment with $env:NAME.");
    }

    /** A quote counts only where a word starts, so that an apostrophe in a path hides no comment. */
    private static String withoutComment(String line) {
        char quote = 0;
        for (int at = 0; at < line.length(); at++) {
            char c = line.charAt(at);
            char before = at == 0 ? ' ' : line.charAt(at - 1);
            if (quote != 0) {
                if (c == quote) quote = 0;
            } else if (isQuote(c) && (Character.isWhitespace(before) || before == '=' || before == ';')) {
                quote = c;
            } else if (c == '#') {
                return line.substring(0, at);
            }
        }
        return line;
    }

    private static String unquoted(String value) {
        boolean quoted = value.length() >= 2 && isQuote(value.charAt(0)) && value.endsWith(value.substring(0, 1));
        return quoted ? value.substring(1, value.length() - 1) : value;
    }

    private static boolean isQuote(char c) {
        return c == '"' || c == '\'';
    }
}
