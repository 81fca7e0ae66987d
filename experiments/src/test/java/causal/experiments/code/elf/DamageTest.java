package causal.experiments.code.elf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import causal.core.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DamageTest extends Workshop {
    private static final int SEEDS = Integer.getInteger("causal.damageSeeds", 120);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "true",
                "mkdir a.out",
                "mkfifo a.out",
                "touch a.out",
                "cp app.c a.out",
                "head -c 3000 /bin/sh > a.out"
            })
    void opensWhatIsNoModuleWithANote(String making) {
        sh(making);
        NativeModule module = open("a.out");
        assertThat(allRanges(module)).allMatch(range -> range.frames().isEmpty());
        assertThat(module.entriesOf("main")).isEmpty();
        assertThat(module.buildId()).isEmpty();
        assertThat(module.notes()).singleElement().asString().contains("a.out: cannot read it");
    }

    @ParameterizedTest
    @ValueSource(strings = {".debug_info", ".debug_abbrev", ".debug_line", ".debug_str", ".debug_rnglists"})
    void damageCostsLinesButNotFunctions(String section) {
        sh("gcc -O2 -g app.c other.c -o whole; yes | tr 'y\\n' '\\376' | head -c 3000 > junk;"
                + "objcopy --update-section " + section + "=junk whole a.out");
        NativeModule module = open("a.out");
        assertThat(functionAt(module, mark("a.out", "work"))).isEqualTo("work");
        assertThat(lineAt(module, mark("a.out", "work"))).isEmpty();
        assertThat(module.notes()).anyMatch(note -> note.contains("damaged debug information"));
    }

    /** The padding makes the file large enough to be mapped, where reading past a new end would be fatal. */
    @ParameterizedTest
    @ValueSource(strings = {"true", "truncate -s 100M a.out"})
    void survivesAFileThatIsOverwrittenInPlace(String padding) {
        sh("gcc -O2 -g app.c other.c -o whole; cp whole a.out; " + padding);
        NativeModule module = open("a.out");
        CodeBlock before = module.blockAt(mark("whole", "work"));
        assertThat(before.ranges()).anyMatch(range -> range.line() != null);
        sh(": > a.out");
        assertThat(allRanges(module)).allMatch(range -> range.function() == null);
        assertThat(module.blockAt(before.start()).end()).isEqualTo(before.end());
        assertThat(module.entriesOf("other")).isEmpty();
        assertThat(module.notes()).singleElement().asString().contains("overwritten");
    }

    @Test
    void survivesADwoFileThatIsOverwrittenInPlace() {
        sh("gcc -O2 -g -gsplit-dwarf -c app.c other.c; gcc app.o other.o");
        NativeModule module = open("a.out");
        assertThat(lineAt(module, mark("a.out", "work"))).isNotEmpty();
        sh(": > app.dwo");
        assertThat(functionAt(module, mark("a.out", "main"))).isEqualTo("main");
        assertThat(module.notes()).anyMatch(note -> note.contains("app.dwo was overwritten"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"gcc -O2 -g -flto app.c other.c", "g++ -O2 -gdwarf-4 shapes.cpp", "clang -O2 -g app.c other.c"})
    void survivesSeededCorruption(String build) throws IOException {
        sh(build);
        byte[] whole = Files.readAllBytes(folder.resolve("a.out"));
        List<Span> targets = sh("objdump -h a.out | awk '$2 ~ /^.debug_/ { print $6, $3 }'")
                .lines()
                .map(line -> Arrays.stream(line.split(" ", -1))
                        .mapToLong(hex -> Long.parseLong(hex, 16))
                        .toArray())
                .map(section -> new Span(section[0], section[0] + section[1]))
                .toList();
        int noted = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Path file = Files.write(folder.resolve("damaged"), corrupt(whole, targets, new Random(seed * 7919L)));
            Scope scope = seed % 4 == 0 ? byLine("-S", "app.c:2") : byLine();
            try (NativeModule module = NativeModule.open(file, "damaged by seed " + seed, true, scope)) {
                assertThat(allRanges(module)).as("seed %d", seed).isNotEmpty();
                module.buildId();
                for (String place : List.of("step", "area", "app.c:9", "shapes.cpp:9")) module.entriesOf(place);
                NativeModule.explainEmptyScope(List.of(module), scope);
                if (!module.notes().isEmpty()) noted++;
            }
        }
        assertThat(noted).as("the damage is felt").isGreaterThan(SEEDS / 10);
    }

    private static byte[] corrupt(byte[] whole, List<Span> sections, Random random) {
        byte[] bytes = whole.clone();
        Span target =
                switch (random.nextInt(8)) {
                    case 0 -> new Span(0, bytes.length);
                    case 1 -> new Span(bytes.length - 5000, bytes.length); // symbols and section headers
                    default -> sections.get(random.nextInt(sections.size()));
                };
        for (int left = 1 << random.nextInt(7); left > 0; left--) {
            int value = random.nextBoolean() ? random.nextInt(256) : random.nextInt(3) - 1;
            bytes[(int) random.nextLong(target.start(), target.end())] = (byte) value;
        }
        return random.nextInt(20) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
    }

    @Test
    void namesTheInstallCommandWhereLibdwIsMissing() {
        assertThatThrownBy(() -> Libdw.load("libdw-absent.so.1"))
                .isInstanceOf(UserError.class)
                .hasMessageContaining("apt install libdw1");
    }
}
