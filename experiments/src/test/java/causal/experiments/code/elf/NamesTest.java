package causal.experiments.code.elf;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest extends Workshop {
    private Set<String> functionsAt(NativeModule module, String mark) {
        return marks("a.out", mark).stream().map(at -> functionAt(module, at)).collect(Collectors.toSet());
    }

    @ParameterizedTest
    @ValueSource(strings = {"g++ -O0", "g++ -O2", "g++ -O2 -flto", "clang++ -O2"})
    void namesEveryCopyOfACxxFunctionAlike(String compiler) {
        sh(compiler + " -g shapes.cpp");
        NativeModule module = open("a.out");
        assertThat(functionsAt(module, "area")).containsExactly("geo::Shape::area(int) const");
        assertThat(functionsAt(module, "overload")).containsExactly("geo::Shape::area(double) const");
        assertThat(functionsAt(module, "twice")).containsExactly("int geo::twice<int>(int)");
        assertThat(functionsAt(module, "both_ways"))
                .containsExactly("(anonymous namespace)::both_ways(geo::Shape const&, unsigned long)");
        assertThat(functionsAt(module, "only_inlined"))
                .containsExactly("only_inlined(std::vector<long, std::allocator<long> > const&, char const*)");
        assertThat(functionsAt(module, "lambda"))
                .singleElement()
                .asString()
                .startsWith("main::")
                .endsWith("::operator()(long, long) const");
        assertThat(marks("a.out", "lambda"))
                .extracting(at -> lineAt(module, at))
                .containsOnly(lineWith("shapes.cpp", "MARK(lambda)"));
        assertThat(allRanges(module))
                .filteredOn(range -> range.line() != null)
                .allMatch(range -> range.line().file().endsWith("/shapes.cpp"));

        assertThat(module.entriesOf("area")).hasSize(2).isEqualTo(module.entriesOf("Shape::area"));
        assertThat(module.entriesOf("geo::Shape::area(int)"))
                .hasSize(1)
                .isEqualTo(module.entriesOf("_ZNK3geo5Shape4areaEi"));
        assertThat(module.entriesOf("geo::twice")).hasSize(1).isEqualTo(module.entriesOf("twice<int>"));
        assertThat(module.entriesOf("both_ways")).hasSize(2);
        assertThat(module.entriesOf("ape::area")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-O0", "-O2 -fno-inline"})
    void namesFortranProceduresAsTheSourceDoes(String flags) {
        sh("gfortran -g solver.f90 " + flags);
        NativeModule module = open("a.out", true, byFunction());
        for (String name : List.of("physics::advance", "legacy", "inner")) {
            String plain = name.replace("physics::", "");
            assertThat(module.entriesOf(plain)).hasSize(1).isEqualTo(module.entriesOf(name));
            assertThat(module.blockAt(module.entriesOf(plain).get(0)).ranges())
                    .allMatch(range -> name(range.function()).equals(name))
                    .anyMatch(range -> name(range.line()).equals(lineWith("solver.f90", "! " + plain)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-C symbol-mangling-version=v0"})
    void namesRustFunctionsWithoutTheHashAndCountsTheLibraryForTheCaller(String flags) {
        sh("rustc -O -g engine.rs -o a.out " + flags);
        NativeModule module = open("a.out");
        long turn = mark("a.out", "turn");
        assertThat(functionAt(module, turn)).isEqualTo("engine::motor::turn");
        assertThat(lineAt(module, turn)).isEqualTo(lineWith("engine.rs", "MARK(turn)"));
        assertThat(module.blockAt(turn).ranges())
                .anyMatch(range -> range.frames().size() > 2)
                .allMatch(range -> name(range.line()).contains("/engine.rs:"));
        assertThat(module.entriesOf("motor::turn"))
                .containsExactly(module.blockAt(turn).start());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            work.constprop.0.isra.0.cold | work
            work.part.3.lto_priv.0 | work
            _ZL4stepl.llvm.123456 | step(long)
            _ZL4stepl.__uniq.987.cold.1 | step(long)
            main._omp_fn.0 | main._omp_fn.0
            f | f
            _Zbroken | _Zbroken
            __physics_MOD_advance | physics::advance
            _ZN6engine4cold4turn17h0123456789abcdefE.llvm.77 | engine::cold::turn
            _ZN43_$LT$app..part..Car$u20$as$u20$app..Run$GT$2go17h0123456789abcdefE | <app::part::Car as app::Run>::go
            """)
    void demangles(String symbol, String name) {
        assertThat(Demangler.demangle(symbol)).isEqualTo(name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc -O2 -g", "gcc -O2 -g -flto", "clang -O2 -g"})
    void keepsStaticFunctionsOfOneNameApart(String compiler) {
        sh(compiler + " app.c other.c");
        NativeModule module = open("a.out");
        for (String file : List.of("other", "app")) {
            for (String function : List.of("twin", "inlined_twin")) {
                String name = function + " [" + folder.resolve(file + ".c") + "]";
                assertThat(functionsAt(module, function + "_of_" + file)).containsExactly(name);
                assertThat(module.entriesOf(name)).hasSize(1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-g", "-g0"})
    void keepsTwoFilesOfOneNameApart(String flag) {
        sh("mkdir a b; mv app.c a/util.c; mv other.c b/util.c; gcc -O2 -I. a/util.c b/util.c " + flag);
        NativeModule module = open("a.out");
        long first = mark("a.out", "twin_of_app");
        long second = mark("a.out", "twin_of_other");
        assertThat(functionAt(module, first)).startsWith("twin [").isNotEqualTo(functionAt(module, second));
        if (flag.equals("-g0")) return;
        assertThat(lineAt(module, first)).isEqualTo(lineWith("a/util.c", "MARK(twin_of_app)"));
        assertThat(lineAt(module, second)).isEqualTo(lineWith("b/util.c", "MARK(twin_of_other)"));
        assertThat(module.entriesOf("b/util.c:4")).hasSize(1);
        assertThat(module.entriesOf("a/util.c:4")).isEmpty();
    }

    @Test
    void keepsNamesakesInTwoLibrariesApart() {
        sh("cp other.c copy.c; for name in other copy; do gcc -O2 -g -shared -fPIC $name.c -o $name.so; done");
        Scope scope = byFunction();
        assertThat(functionAt(open("other.so", false, scope), mark("other.so", "other")))
                .isNotEqualTo(functionAt(open("copy.so", false, scope), mark("copy.so", "other")));
    }
}
