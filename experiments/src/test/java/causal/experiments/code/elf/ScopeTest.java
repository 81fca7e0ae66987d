package causal.experiments.code.elf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import causal.core.UserError;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScopeTest extends Workshop {
    private List<String> locations(Scope scope) {
        return allRanges(open("a.out", true, scope)).stream()
                .map(range -> name(scope.byLine() ? range.line() : range.function()))
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    private Optional<String> explain(Scope scope) {
        return NativeModule.explainEmptyScope(List.of(open("a.out", true, scope)), scope);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            /home/me/build/libsolver.so, true
            /home/me/lib/libsolver.so, true
            /library/libsolver.so, true
            /usr/local/lib/libsolver.so, true
            /lib64/ld-linux-x86-64.so.2, false
            /usr/lib/x86_64-linux-gnu/libsqlite3.so.0, false
            /opt/rocm-6.2/lib/libamdhip64.so, false
            /home/me/venv/lib/python3.11/site-packages/numpy/core.so, false
            /home/me/build/librocprof-sys-user.so.1, false
            /home/me/build/libcoz.so, false
            /home/me/build/libcozy.so, true
            [vdso], false
            """)
    void takesTheUsersOwnLibrariesByDefault(String path, boolean taken) {
        assertThat(byLine().takesBinary(path, false)).isEqualTo(taken);
    }

    @Test
    void knowsCondaAndJdksWhereverTheyLie() {
        sh("mkdir -p env/conda-meta env/lib");
        assertThat(byLine().takesBinary(folder + "/env/lib/libz.so", false)).isFalse();
        assertThat(byLine().takesBinary(folder + "/env/project/libz.so", false)).isTrue();
        sh("mkdir -p jdk/lib/server; touch jdk/lib/libjava.so");
        assertThat(byLine().takesBinary(folder + "/jdk/lib/server/libjvm.so", false))
                .isFalse();
    }

    @Test
    void aBinaryScopeReplacesTheDefault() {
        assertThat(byLine().takesBinary("/usr/lib/postgresql/bin/postgres", true))
                .isTrue();
        Scope scope = byLine("-B", "%MAIN%", "-B", "sqlite|rocprof", "-BE", "helper$");
        assertThat(scope.takesBinary("/opt/c++ (new)/a+b", true)).isTrue();
        assertThat(scope.takesBinary("/usr/lib/libsqlite3.so.0", false)).isTrue();
        assertThat(scope.takesBinary("/home/me/libMAIN.so", false)).isFalse();
        assertThat(scope.takesBinary("/home/me/helper", true)).isFalse();
        assertThat(scope.takesBinary("/usr/lib/librocprof-sys-user.so", false)).isFalse();
        assertThat(byLine("-B", "MAIN").takesBinary("/bin/app", true)).isTrue();
        assertThat(byLine("-B", "DOMAIN").takesBinary("/bin/app", true)).isFalse();
    }

    @Test
    void givesOnlySymbolNamesOutsideTheBinaryScope() {
        sh("gcc -O2 -g app.c other.c");
        NativeModule module = open("a.out", true, byLine("-BE", "MAIN"));
        assertThat(module.inScope()).isFalse();
        CodeBlock block = module.blockAt(mark("a.out", "work"));
        assertThat(block.ranges())
                .containsExactly(new CodeBlock.Range(block.start(), block.end(), List.of("work"), null, null, null));
    }

    @Test
    void countsCodeOutOfScopeForTheLineThatInlinedIt() {
        sh("gcc -O2 -g app.c other.c");
        String step = lineWith("app.c", "MARK(step)");
        NativeModule module = open("a.out", true, byLine("-SE", step));
        assertThat(marks("a.out", "step"))
                .extracting(at -> lineAt(module, at))
                .containsExactlyInAnyOrder("", lineWith("app.c", "first call"), lineWith("app.c", "second call"));
        assertThat(locations(byLine("-S", step))).containsExactly(step);
        assertThat(locations(byLine("-SE", "app.c"))).isNotEmpty().allMatch(line -> line.contains("/other.c:"));
        assertThat(locations(byLine("-S", "app.c:1"))).isEmpty();
        assertThat(locations(byLine("-S", "app|other.c"))).isNotEmpty().allMatch(line -> line.contains("/other.c:"));
        assertThat(locations(byLine("-F", "^work$")))
                .contains(step, lineWith("app.c", "MARK(rare)"))
                .doesNotContain(lineWith("app.c", "MARK(main)"));
        assertThat(locations(byFunction("-F", "^work$"))).containsExactly("work");
        assertThat(locations(byFunction("-FE", "twin|step"))).containsExactlyInAnyOrder("work", "other", "complain");
    }

    @Test
    void leavesOutMainAndReservedNamesOnlyByFunction() {
        sh("gcc -O2 -g app.c other.c");
        assertThat(locations(byLine())).contains(lineWith("app.c", "MARK(main)"), lineWith("app.c", "MARK(reserved)"));
        assertThat(locations(byFunction())).contains("work").doesNotContain("main", "_reserved", "_start");
        assertThat(locations(byFunction("no default excludes")))
                .contains("_reserved")
                .doesNotContain("main");
        assertThat(locations(byFunction("-F", "reserved|main"))).containsExactly("_reserved");
        NativeModule module = open("a.out", true, byFunction());
        assertThat(marks("a.out", "step"))
                .extracting(at -> name(rangeAt(module, at).inlinedAt()))
                .contains(lineWith("app.c", "second call"));
    }

    @Test
    void aSourceScopeCanTakeSystemHeaders() {
        sh("g++ -O1 -g shapes.cpp");
        assertThat(locations(byLine("-S", "/bits/.*"))).isNotEmpty().allMatch(line -> line.contains("/bits/"));
        assertThat(explain(byLine("-F", "^std::vector<.*push_back")))
                .get()
                .asString()
                .contains("System headers need --source-scope");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*.c", "a)(b", "(?=x)", "[", "((a{999}){999}){999}"})
    void refusesABadRegularExpression(String pattern) {
        for (String flag : List.of("-B", "-BE", "-S", "-SE", "-F", "-FE")) {
            assertThatThrownBy(() -> byLine(flag, pattern))
                    .isInstanceOf(UserError.class)
                    .hasMessageContaining("regular expression");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc", "clang"})
    void offersTheNearestMatchForAnEmptyScope(String compiler) {
        sh(compiler + " -O2 -g app.c other.c");
        assertThat(explain(byLine("-S", "othre.c")))
                .get()
                .asString()
                .contains("--source-scope 'othre.c'", "is " + folder + "/other.c.");
        assertThat(explain(byLine("-S", "other.c:1")))
                .get()
                .asString()
                .containsPattern("with code is \\S+/other\\.c:[34]\\.");
        assertThat(explain(byLine("-F", "wrok"))).get().asString().contains("The nearest is work.");
        assertThat(explain(byLine("-F", "inlined_twim"))).get().asString().contains("The nearest is inlined_twin.");
        assertThat(explain(byLine("-B", "b.out"))).get().asString().contains("The nearest is " + folder + "/a.out.");
        assertThat(explain(byLine("-S", "other.c", "-F", "work")))
                .get()
                .asString()
                .contains("'other.c' with --function-scope 'work'");
        assertThat(explain(byLine("-SE", "\\.c"))).get().asString().contains("no code is left by --source-exclude");
        assertThat(explain(byFunction("-F", "^main$"))).get().asString().contains("never chooses main");

        assertThat(explain(byLine())).isEmpty();
        assertThat(explain(byFunction("-F", "inlined_twin", "-S", "other.c"))).isEmpty();
        assertThat(explain(byLine("-S", "absent.c", "-S", "other.c:[0-9]"))).isEmpty();
        assertThat(explain(byLine("-S", lineWith("app.c", "    inlined_twin();"))))
                .isEmpty();
        assertThat(explain(byFunction("-S", lineWith("app.c", "void inlined_twin"))))
                .isEmpty();
    }

    @Test
    void saysThatASourceScopeNeedsLines() {
        sh("gcc -O2 app.c other.c");
        assertThat(explain(byLine("-S", "app.c"))).get().asString().contains("no line information", "-g");
        assertThat(explain(byLine("-F", "work"))).isEmpty();
    }
}
