package causal.experiments.code.elf;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class NameParsingTest {
    private static final List<String> PIECES = List.of(
            "_ZN",
            "_R",
            "3",
            "17h0123456789abcdefE",
            "$u7b$",
            "$LT$",
            "$",
            "..",
            "f",
            "__m_MOD_",
            ".cold",
            "(",
            ")",
            "<",
            ">",
            "::",
            "operator",
            " ",
            "9999",
            "é",
            "[",
            "]");

    @Provide
    Arbitrary<String> names() {
        return Arbitraries.of(PIECES).list().ofMaxSize(12).map(pieces -> String.join("", pieces));
    }

    @Property(seed = "1", tries = 500)
    void aCloneHasTheNameOfItsFunction(@ForAll("names") String name) {
        for (String symbol : List.of("_ZN1" + name + "17h0123456789abcdefE", "_Z" + name + "v")) {
            assertThat(Demangler.demangle(symbol + ".isra.0.cold")).isEqualTo(Demangler.demangle(symbol));
        }
    }

    @Property(seed = "2", tries = 500)
    void aFunctionIsFoundByItsOwnName(@ForAll("names") String tail) {
        String name = "f" + Demangler.withoutClone("g" + tail) + "x";
        assertThat(new FunctionName(name).matches(name)).isTrue();
    }
}
