package causal.experiments.code.elf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntriesTest extends Workshop {
    private int visits(NativeModule module, String place) {
        String addresses = module.entriesOf(place).stream().map(String::valueOf).collect(Collectors.joining(" "));
        return Integer.parseInt(sh("./a.out " + addresses));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc -O0", "gcc -O2", "gcc -O3 -funroll-loops", "gcc -O2 -flto", "clang -O0", "clang -O2"})
    void countsEachExecutionOnce(String compiler) {
        assumeTrue(System.getProperty("os.arch").equals("amd64"), "the program steps itself by x86's trap flag");
        sh(compiler + " -g -fno-pie -no-pie visits.c");
        NativeModule module = open("a.out");
        assertThat(visits(module, "tick")).isEqualTo(21);
        assertThat(visits(module, "cloned")).isEqualTo(10);
        assertThat(visits(module, "guarded")).isEqualTo(21);
        assertThat(visits(module, lineWith("visits.c", "in tick"))).isEqualTo(21);
        assertThat(visits(module, lineWith("visits.c", "only a call"))).isEqualTo(10);
        assertThat(visits(module, lineWith("visits.c", "macro"))).isEqualTo(10);
    }

    @Test
    void matchesFilesByWholeNamesAndIgnoresTheScope() {
        sh("gcc -O2 -g -shared -fPIC other.c -o other.so");
        NativeModule module = open("other.so", false, byLine("-B", "%MAIN%"));
        assertThat(module.entriesOf("other.c:4")).containsExactly(mark("other.so", "twin_of_other"));
        assertThat(module.entriesOf("./other.c:4")).hasSize(1);
        assertThat(module.entriesOf("inlined_twin")).hasSize(1);
        assertThat(module.entriesOf("other")).isEqualTo(symbols("other.so", "other"));
        for (String absent :
                new String[] {"ther.c:4", "other.c:2", "other.c:99999999999", "othe", "", ":1", "(", "a<"}) {
            assertThat(module.entriesOf(absent)).as(absent).isEmpty();
        }
    }

    @Test
    void findsFunctionsBySymbolAloneAndLeavesOutTheirColdParts() {
        sh("gcc -O2 app.c other.c");
        assertThat(open("a.out").entriesOf("work")).isEqualTo(symbols("a.out", "work"));
    }
}
