package causal.experiments.code.elf;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DebugFilesTest extends Workshop {
    private void buildAndSplit(String flags) {
        sh("gcc -O2 -g app.c other.c -o full " + flags
                + "; objcopy --only-keep-debug --compress-debug-sections full app.debug;"
                + "objcopy --strip-all --add-gnu-debuglink=app.debug full app");
    }

    private NativeModule openApp() {
        Path app = folder.resolve("app");
        return closedLater(
                new NativeModule(new ModuleFiles(app, app.toString(), folder.resolve("root")), true, byLine()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"beside", ".debug", "root$(pwd -P)"})
    void followsADebugLink(String place) {
        buildAndSplit("-Wl,--build-id=none");
        if (!place.equals("beside")) sh("mkdir -p \"%s\"; mv app.debug \"%s\"".formatted(place, place));
        assertRightLines(openApp(), "full");
    }

    @Test
    void findsADebugFileByBuildId() {
        buildAndSplit("-Wl,--build-id=0xabcdef0123456789");
        sh("mkdir -p root/.build-id/ab; mv app.debug root/.build-id/ab/cdef0123456789.debug");
        NativeModule module = openApp();
        assertThat(module.buildId()).isEqualTo("abcdef0123456789");
        assertRightLines(module, "full");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Wl,--build-id", "-Wl,--build-id=none"})
    void rejectsTheDebugFileOfAnotherBuild(String flag) {
        buildAndSplit(flag);
        sh("gcc -O0 -g app.c other.c -o app.debug " + flag);
        NativeModule module = openApp();
        assertThat(allRanges(module)).allMatch(range -> range.line() == null);
        assertThat(module.notes()).anyMatch(note -> note.contains("app.debug is from another build"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rm shared.debug", "cp b.out shared.debug"})
    void fallsBackToFunctionsWithoutTheRightDwzFile(String harm) {
        sh("gcc -O2 -g app.c other.c; cp a.out b.out; dwz -m shared.debug a.out b.out; " + harm);
        NativeModule module = open("a.out");
        assertThat(functionAt(module, mark("a.out", "work"))).isEqualTo("work");
        assertThat(lineAt(module, mark("a.out", "work"))).isEmpty();
        assertThat(module.notes()).anyMatch(note -> note.contains("shared.debug is missing or from another build"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rm app.dwo", "cp other.dwo app.dwo"})
    void keepsLinesWithoutTheRightDwoFile(String harm) {
        sh("gcc -O2 -g -gsplit-dwarf -c app.c other.c; gcc app.o other.o; " + harm);
        NativeModule module = open("a.out");
        assertThat(lineAt(module, mark("a.out", "work"))).isEqualTo(lineWith("app.c", "MARK(work)"));
        assertThat(functionAt(module, mark("a.out", "work"))).isEqualTo("work");
        assertThat(module.notes()).singleElement().asString().contains(".dwo");
    }

    @Test
    void doesWithoutAMissingDebugFileAndWithoutThePartOfLibdwThatDownloads() {
        buildAndSplit("");
        sh("rm app.debug");
        assertThat(allRanges(openApp())).allMatch(range -> range.line() == null);
        assertThat(Libdw.class.getDeclaredMethods())
                .noneMatch(method -> method.getName().startsWith("dwfl_"));
    }
}
