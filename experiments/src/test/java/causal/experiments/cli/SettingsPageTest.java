package causal.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The tables of docs/settings.md are made here, between their marks. */
class SettingsPageTest {
    private static final Path PAGE = Path.of(System.getProperty("causal.root"), "docs/settings.md");

    @Test
    void thePageMatchesTheTableOfSettings() throws IOException {
        String page = Files.readString(PAGE);
        String current = page;
        var parts = Map.of("flags", flags(), "variables", variables(), "others", others(), "coz", cozFlags());
        for (var part : parts.entrySet()) {
            String mark = "<!-- generated: " + part.getKey() + " -->\n";
            assertThat(page).contains(mark);
            current = current.replaceFirst(
                    "(?s)" + mark + ".*?(?=<!-- end -->)", Matcher.quoteReplacement(mark + part.getValue()));
        }
        if (Boolean.getBoolean("updateDocs")) Files.writeString(PAGE, current);
        assertThat(Files.readString(PAGE))
                .as("run mvn test -pl experiments -am -DupdateDocs to regenerate the page")
                .isEqualTo(current);
    }

    private static String flags() {
        return table(
                "flag | variable | default | meaning",
                Stream.of(Setting.values())
                        .filter(setting -> !setting.flags.isEmpty())
                        .map(setting -> row(
                                code(String.join(", ", setting.flags) + " " + argument(setting.type)),
                                shortName(setting),
                                code(setting.standard),
                                setting.description)));
    }

    private static String variables() {
        return table(
                "variable | value | default | meaning",
                Stream.of(Setting.values())
                        .filter(setting -> setting.flags.isEmpty())
                        .map(setting -> row(
                                shortName(setting),
                                code(setting.type.label()),
                                code(setting.standard),
                                setting.description)));
    }

    private static String cozFlags() {
        return table(
                "flag | variable | meaning",
                Stream.of(CozLine.Option.values())
                        .map(option -> row(
                                code(String.join(", ", option.flags) + " " + option.type.label()),
                                code(option.variable),
                                option.description)));
    }

    private static String others() {
        return "```text\n" + String.join(" ", OtherSettings.NAMES).replaceAll("(.{1,110})(?: |$)", "$1\n") + "```\n";
    }

    private static String argument(Type type) {
        String words = type.label() + (type.arity().endsWith("*") ? "..." : "");
        return type.arity().startsWith("0..") ? "[" + words + "]" : words;
    }

    private static String shortName(Setting setting) {
        return code(setting.variable.replace(Setting.PREFIX, ""));
    }

    private static String code(String text) {
        return text.isBlank() ? "" : "`" + text.strip().replace("|", "\\|") + "`";
    }

    private static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private static String table(String header, Stream<String> rows) {
        return row(header) + "|---".repeat(Text.split(header, "|").size()) + "|\n" + rows.collect(Collectors.joining());
    }
}
