package causal.experiments.code.elf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import causal.core.Location;
import causal.core.LocationInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BuildsTest extends Workshop {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "gcc -O0 -g app.c other.c",
                "gcc -O2 -gdwarf-2 app.c other.c",
                "gcc -O2 -gdwarf-3 app.c other.c",
                "gcc -O2 -gdwarf-4 -fno-pie -no-pie app.c other.c",
                "gcc -O3 -gdwarf-5 -fpie -pie app.c other.c",
                "gcc -O2 -g1 app.c other.c",
                "gcc -O2 -g -gdwarf64 app.c other.c",
                "gcc -O2 -gdwarf-2 -c other.c; clang -O2 -gdwarf-5 app.c other.o",
                "clang -O2 -gdwarf-3 -c other.c; gcc -O2 -gdwarf-5 app.c other.o",
                "clang -O0 -g app.c other.c",
                "clang -O2 -gdwarf-4 app.c other.c",
                "clang -O2 -g -fuse-ld=lld -ffunction-sections -Wl,--gc-sections app.c other.c",
                "gcc -O2 -g -fuse-ld=lld app.c other.c",
                "gcc -O2 -g -gsplit-dwarf app.c other.c",
                "gcc -O2 -gdwarf-4 -gsplit-dwarf app.c other.c",
                "clang -O2 -g -gsplit-dwarf -c app.c other.c; clang app.o other.o",
                "gcc -O2 -g -gz=zlib app.c other.c",
                "gcc -O2 -g -gz=zlib-gnu app.c other.c",
                "gcc -O2 -g -flto app.c other.c",
                "clang -O2 -g -flto -fuse-ld=lld app.c other.c",
                "gcc -O2 -g app.c other.c; dwz a.out",
                "gcc -O2 -g app.c other.c; cp a.out b.out; dwz -m shared.debug a.out b.out",
                "mkdir build; cd build; gcc -O2 -g ../app.c ./../build/../other.c -o ../a.out",
                "aarch64-linux-gnu-gcc -O2 -g app.c other.c",
            })
    void givesTheRightLine(String build) {
        sh(build);
        NativeModule module = open("a.out");
        assertRightLines(module, "a.out");
        assertThat(allRanges(module)).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc", "gcc -gdwarf-4", "clang"})
    void keepsSpacesAndAccentsInPaths(String compiler) {
        sh("mkdir 'mes données'; mv *.c *.h 'mes données'");
        folder = folder.resolve("mes données");
        sh(compiler + " -O2 -g app.c other.c -o 'é à'");
        NativeModule module = open("é à");
        assertRightLines(module, "é à");
        assertThat(SourceText.of(rangeAt(module, mark("é à", "work")).line())).isEqualTo("MARK(work);");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc", "gcc -gdwarf-4", "clang", "clang -gdwarf-4"})
    void followsPrefixMaps(String compiler) {
        String build = compiler + " -O2 -g ../app.c ../src/other.c -I.. -fdebug-prefix-map=" + folder;
        sh("mkdir build src; mv other.c src; cd build; " + build + "=. -o relative; " + build + "=/moved -o moved");
        LocationInfo line =
                rangeAt(open("build/relative"), mark("build/relative", "other")).line();
        assertThat(line.file()).isEqualTo("src/other.c");
        assertThat(SourceText.of(line)).isEqualTo("MARK(other);");
        LocationInfo moved =
                rangeAt(open("build/moved"), mark("build/moved", "other")).line();
        assertThat(moved.file()).isEqualTo("/moved/src/other.c");
        assertThat(SourceText.of(moved)).isEmpty();
    }

    @Test
    void readsSourceAsEditorsSaveIt() throws IOException {
        Path file = Files.writeString(folder.resolve("saved.c"), "\uFEFF\tfirst();\r\n\r\n  third(); \r\n");
        assertThat(List.of(1, 2, 3, 4))
                .extracting(line -> SourceText.of(
                        new LocationInfo(Location.line("saved.c", line), file.toString(), line, "", "/bin/app", "")))
                .containsExactly("first();", "", "third();", "");
    }

    @Test
    void makesABlockOfEachOfTheHotAndColdParts() {
        sh("gcc -O2 -g app.c other.c");
        assumeTrue(!symbols("a.out", "work\\.cold").isEmpty(), "this gcc does not split functions");
        NativeModule module = open("a.out");
        assertThat(module.blockAt(mark("a.out", "rare")).start()).isIn(symbols("a.out", "work\\.cold"));
        assertThat(module.blockAt(mark("a.out", "work")).start()).isIn(symbols("a.out", "work"));
        assertThat(rangeAt(module, mark("a.out", "rare")).function())
                .isSameAs(rangeAt(module, mark("a.out", "work")).function());
    }

    @Test
    void givesLineZeroToTheLineBeforeIt() throws IOException {
        Files.writeString(folder.resolve("zero.c"), """
                int main(void) {
                    __asm__("nop; .loc 1 0; mark_zero_0: nop");
                }
                """);
        assertThat(sh("clang -gdwarf-4 zero.c; objdump --dwarf=decodedline a.out"))
                .containsPattern("zero.c +0 ");
        assertThat(lineAt(open("a.out"), mark("a.out", "zero"))).endsWith("zero.c:2");
    }

    @Test
    void leavesNoCodeOfAnOptimisedFunctionWithoutALine() {
        sh("clang++ -O2 -g shapes.cpp");
        assertThat(open("a.out").blockAt(symbols("a.out", "main").get(0)).ranges())
                .allSatisfy(range -> assertThat(name(range.line())).matches(".*/shapes\\.cpp:[1-9]\\d*"));
    }

    @Test
    void ignoresTheRowsOfCodeThatTheLinkerDropped() throws IOException {
        String unused = "void unused(void) {\n" + "sink += 3;\n".repeat(900) + "}\n";
        Files.writeString(folder.resolve("app.c"), Files.readString(folder.resolve("app.c")) + unused);
        sh("gcc -O1 -g -ffunction-sections -Wl,--gc-sections app.c other.c");
        NativeModule module = open("a.out");
        assertRightLines(module, "a.out");
        assertThat(allRanges(module))
                .filteredOn(range -> range.line() != null)
                .allMatch(range -> range.line().line() < 52);
    }

    @Test
    void profilesByFunctionWhereThereAreNoLines() {
        sh("gcc -O2 app.c other.c; gcc -O2 -c other.c; gcc -O2 -g app.c other.o -o mixed");
        NativeModule plain = open("a.out");
        assertThat(functionAt(plain, mark("a.out", "rare"))).isEqualTo("work");
        assertThat(lineAt(plain, mark("a.out", "work"))).isEmpty();
        assertThat(functionAt(plain, symbols("a.out", "_start").get(0))).isEmpty();
        assertThat(plain.notes()).singleElement().asString().contains("a.out: profiled by function", "-g");

        NativeModule mixed = open("mixed");
        assertThat(lineAt(mixed, mark("mixed", "work"))).isNotEmpty();
        assertThat(mixed.notes()).isEmpty();
        assertThat(functionAt(mixed, mark("mixed", "other"))).isEqualTo("other");
        assertThat(mixed.notes()).singleElement().asString().contains("some of its code has no line information");
    }

    @Test
    void neverGivesStaticCodeToTheExportedFunctionBeforeIt() {
        sh("gcc -O1 -shared -fPIC app.c other.c -o full.so; strip full.so -o stripped.so");
        NativeModule module = open("stripped.so", false, byLine());
        assertThat(functionAt(module, mark("full.so", "other"))).isEqualTo("other");
        CodeBlock.Range hidden = rangeAt(module, mark("full.so", "twin_of_other"));
        assertThat(hidden.frames()).isEmpty();
        assertThat(hidden.function()).isNull();
        assertThat(module.notes()).anyMatch(note -> note.contains("only its exported functions"));
    }

    @Test
    void saysWhenThereAreNoSymbols() {
        sh("gcc -O2 -s app.c other.c");
        NativeModule module = open("a.out");
        assertThat(allRanges(module)).allMatch(range -> range.function() == null);
        assertThat(module.notes()).singleElement().asString().contains("no symbols");
    }

    @Test
    void countsPltStubsForTheCaller() {
        sh("gcc -O2 -g app.c other.c");
        long stub = Long.parseLong(
                        sh("objdump -h a.out | awk '$2 == \".plt\" { print $4 }'")
                                .strip(),
                        16)
                + 32;
        assertThat(rangeAt(open("a.out"), stub).function()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Wl,--build-id", "-Wl,--build-id=none"})
    void tellsARebuiltLibraryFromTheOneStillLoaded(String flag) {
        String build = "gcc -O2 -g -shared -fPIC other.c -o plugin.so " + flag;
        sh(build + "; cp plugin.so first.so; strip plugin.so -o stripped.so");
        Scope scope = byLine();
        NativeModule first = open("plugin.so", false, scope);
        String oldLine = lineWith("other.c", "MARK(other)");
        sh("rm plugin.so; sed -i '1s/^/\\n\\n/; s/n + 1/n + 77/' other.c; " + build);
        NativeModule second = open("plugin.so", false, scope);

        assertThat(first.buildId())
                .isNotEqualTo(second.buildId())
                .isEqualTo(open("stripped.so").buildId())
                .hasSize(40);
        assertThat(lineAt(first, mark("first.so", "other"))).isEqualTo(oldLine);
        assertThat(lineAt(second, mark("plugin.so", "other")))
                .isEqualTo(lineWith("other.c", "MARK(other)"))
                .isNotEqualTo(oldLine);
        assertThat(functionAt(first, mark("first.so", "other"))).isEqualTo("other");
        assertThat(functionAt(second, mark("plugin.so", "other"))).isEqualTo("other");
    }

    @Test
    void readsDebiansPythonThroughItsDebugPackage() {
        assumeTrue(Files.exists(Path.of("/usr/bin/python3.11d")), "python3.11d is missing: install python3.11-dbg");
        NativeModule python = open("/usr/bin/python3.11");
        List<CodeBlock.Range> ranges = python.blockAt(
                        python.entriesOf("_PyEval_EvalFrameDefault").get(0))
                .ranges();
        assertThat(ranges.stream()
                        .map(CodeBlock.Range::line)
                        .filter(Objects::nonNull)
                        .distinct())
                .hasSizeGreaterThan(500)
                .anyMatch(line -> line.file().endsWith("/Python/ceval.c")
                        && line.function().equals("_PyEval_EvalFrameDefault"))
                .noneMatch(line -> line.file().contains("..") || line.file().startsWith("/usr/include"));
        assertThat(python.notes()).isEmpty();
    }
}
