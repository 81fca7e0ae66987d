package causal.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.UserError;
import com.google.re2j.Pattern;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;

class SettingsPropertiesTest {
    private static final List<String> SCRAPS = Text.split(
            "0 7 100 999999999999 - : , ; \" ' \\ ( ) { } [ * % %p %arg1% $ $env: # = / . < > \n \u00FF a", " ");

    @Property(seed = "1", tries = 200)
    void aRangeHoldsEveryStepUpToItsEnd(
            @ForAll @IntRange(max = 50) int first,
            @ForAll @IntRange(min = 50, max = 100) int last,
            @ForAll @IntRange(min = 1, max = 200) int step) {
        List<Integer> speedups = Speedups.expand(new Value(first + "-" + last + ":" + step, "-s"), new ArrayList<>());
        assertThat(speedups)
                .startsWith(first)
                .hasSize((last - first) / step + 1)
                .isSorted();
        assertThat(speedups).allMatch(speedup -> speedup <= last && (speedup - first) % step == 0);
    }

    @Property(seed = "2", tries = 200)
    void aLiteralIsOneItemThatMatchesItself(
            @ForAll @CharRange(from = '\t', to = '~') @StringLength(max = 12) String text) {
        String name = text + "MAIN";
        List<String> items = Scopes.items(new Value(Scopes.literal(name), "-B"));
        assertThat(items)
                .singleElement()
                .asString()
                .doesNotContain("MAIN")
                .matches(item -> Pattern.matches(item, name));
    }

    @Property(seed = "3", tries = 400)
    void anyCommandLineGivesRunsOrAMessage(@ForAll long seed) {
        var random = new Random(seed);
        boolean coz = random.nextInt(4) == 0;
        var words = new ArrayList<>(coz ? List.of("--coz-run") : List.<String>of());
        for (int count = 1 + random.nextInt(2); count > 0; count--) {
            List<String> flags = coz
                    ? pick(List.of(CozLine.Option.values()), random).flags
                    : pick(List.of(Setting.values()), random).flags;
            if (!flags.isEmpty() && !flags.contains("-g")) words.addAll(List.of(pick(flags, random), scraps(random)));
        }
        words.addAll(List.of(coz ? "---" : "--", scraps(random), scraps(random)));
        givesRunsOrAMessage(new Launch().with("_OUTPUT_PATH", scraps(random)), words);
    }

    @Property(seed = "4", tries = 300)
    void soDoesAnyDamageToAConfigFile(@ForAll long seed) throws IOException {
        var random = new Random(seed);
        var text = new StringBuilder(pick(List.of(ConfigTest.TEXT, ConfigTest.JSON, ConfigTest.XML), random));
        int at = random.nextInt(text.length());
        text.replace(at, at + random.nextInt(20), scraps(random));
        Path file = Files.writeString(Files.createTempFile("damaged", ".cfg"), text);
        try {
            givesRunsOrAMessage(new Launch(), List.of("-c", file.toString(), "--", "app"));
        } finally {
            Files.delete(file);
        }
    }

    private static void givesRunsOrAMessage(Launch launch, List<String> words) {
        try {
            Invocation call = launch.parse(words);
            if (call.textToPrint().isPresent()) return;
            assertThat(call.runs().get(0).speedups()).allMatch(speedup -> speedup >= 0 && speedup <= 100);
        } catch (UserError refusal) {
            assertThat(refusal.getMessage().lines()).hasSize(2);
        }
    }

    private static String scraps(Random random) {
        var text = new StringBuilder();
        for (int count = random.nextInt(4); count > 0; count--) text.append(pick(SCRAPS, random));
        return text.toString();
    }

    private static <T> T pick(List<T> items, Random random) {
        return items.get(random.nextInt(items.size()));
    }
}
