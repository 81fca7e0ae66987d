package causal.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Location;
import causal.core.NativeText;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    static final String TEXT = """
            # mine
            $step = 10
            rocprofsys_causal_mode=Function  # not line

            ROCPROFSYS_CAUSAL_FIXED_SPEEDUP = 0,$step
            ROCPROFSYS_CAUSAL_SOURCE_SCOPE = "a#b.c:3$"
            ROCPROFSYS_USE_PID = 'ON'
            """;
    static final String JSON = """
            {"rocprofiler-systems": {"settings": {"cereal_class_version": 2,
              "ROCPROFSYS_CAUSAL_MODE": {"description": "x", "value": "function", "cmdline": ["--mode"]},
              "rocprofsys_causal_fixed_speedup": {"value": "0,10"},
              "ROCPROFSYS_CAUSAL_SOURCE_SCOPE": {"value": "a#b.c:3$"},
              "ROCPROFSYS_USE_PID": {"value": true}}}}
            """;
    static final String XML = """
            <?xml version="1.0" encoding="utf-8"?>
            <timemory_xml><rocprofiler-systems><settings>
              <ROCPROFSYS_CAUSAL_MODE><name>mode</name><value> function </value></ROCPROFSYS_CAUSAL_MODE>
              <ROCPROFSYS_CAUSAL_FIXED_SPEEDUP><value>0,10</value></ROCPROFSYS_CAUSAL_FIXED_SPEEDUP>
              <ROCPROFSYS_CAUSAL_SOURCE_SCOPE><value>a#b.c:3$</value></ROCPROFSYS_CAUSAL_SOURCE_SCOPE>
              <ROCPROFSYS_USE_PID><value>true</value></ROCPROFSYS_USE_PID>
            </settings></rocprofiler-systems></timemory_xml>
            """;

    private final Launch launch = new Launch();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {TEXT, JSON, XML})
    void everyFormReadsAlikeHoweverItIsSaved(String clean) throws IOException {
        for (String content : List.of(clean, "\uFEFF\r\n" + clean.replace("\n", " \r\n"))) {
            Invocation call = launch.parse(using(content));
            RunSettings run = call.runs().get(0);
            assertThat(call.notes()).isEmpty();
            assertThat(run.mode()).isEqualTo(Location.Kind.FUNCTION);
            assertThat(run.speedups()).containsExactly(0, 10);
            assertThat(run.scope().sourceScope()).containsExactly("a#b.c:3$");
            assertThat(run.output().name()).isEqualTo("experiments-4242");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {TEXT, JSON, XML})
    void anUnknownNameGetsItsLineAndTheNearestKnownOne(String clean) throws IOException {
        int line = (int) clean.substring(0, clean.indexOf("USE_PID")).lines().count();
        launch.refuses(
                using(clean.replace("USE_PID", "USE_PDI")),
                "ROCPROFSYS_USE_PDI",
                "my.cfg, line " + line,
                "Did you mean ROCPROFSYS_USE_PID?");
    }

    @Test
    void aLenientFileExportsUnknownNames() throws IOException {
        RunSettings run = launch.run(using("ROCPROFSYS_MINE = 1\nROCPROFSYS_STRICT_CONFIG = OFF\n"));
        assertThat(run.environment()).containsEntry("ROCPROFSYS_MINE", "1");
    }

    @Test
    void flagBeatsEnvironmentBeatsLaterFileBeatsEarlierFile() throws IOException {
        Path first = Files.writeString(folder.resolve("1"), "ROCPROFSYS_CAUSAL_DELAY=1\nROCPROFSYS_CAUSAL_DURATION=9");
        Path second = Files.writeString(folder.resolve("2"), "ROCPROFSYS_CAUSAL_DELAY=2");
        launch.with("_CONFIG_FILE", first + ";" + second);
        assertThat(launch.run("-- app").durationSeconds()).isEqualTo(9);
        assertThat(launch.run("-- app").waitSeconds()).isEqualTo(2);
        assertThat(launch.with("_CAUSAL_DELAY", 3).run("-- app").waitSeconds()).isEqualTo(3);
        assertThat(launch.run("-w 4 -- app").waitSeconds()).isEqualTo(4);
    }

    @Test
    void theFileInTheHomeFolderIsReadUnlessSuppressed() throws IOException {
        Files.writeString(folder.resolve(".rocprof-sys.cfg"), "ROCPROFSYS_CAUSAL_DELAY = 7");
        assertThat(launch.with("HOME", folder).run("-- app").waitSeconds()).isEqualTo(7);
        assertThat(launch.with("_SUPPRESS_CONFIG", "ON").run("-- app").waitSeconds())
                .isZero();
    }

    @Test
    void aFileReadsAndSetsTheEnvironment() throws IOException {
        RunSettings run = launch.with("BASE", "/data")
                .run(using("$env:THREADS = 4\nROCPROFSYS_OUTPUT_PATH = $env:BASE/t$env{THREADS}"));
        assertThat(run.environment()).containsEntry("THREADS", "4");
        assertThat(run.output().folder()).hasToString("/data/t4/causal");
    }

    @Test
    void aBrokenFileIsRefusedWithItsPlace() throws IOException {
        launch.refuses("-c " + folder.resolve("gone") + " -- app", "gone", "no such file");
        launch.refuses(using("\nROCPROFSYS_USE_PID ON"), "line 2", "NAME = value");
        launch.refuses(using("ROCPROFSYS_USE_PID = perhaps"), "line 1", "'perhaps'", "true or false");
        launch.refuses(using("ROCPROFSYS_USE_PID = $later"), "line 1", "$later");
        launch.refuses(using("$a = xx\n" + "$a = $a$a\n".repeat(60)), "line 17", "Shorten");
        launch.refuses(using("#".repeat(2 << 20)), "1 MiB");
        launch.refuses(using("{\"settings\": {\n\"a\""), "line 2", "not valid JSON");
        launch.refuses(using("{\"a\":" + "[".repeat(100)), "not valid JSON");
        launch.refuses(using("<a>".repeat(100)), "not valid XML");
        launch.refuses(using("<!DOCTYPE a [<!ENTITY e 'x'>]><a/>"), "not valid XML");
    }

    @Test
    void generatedFilesCarryEachRunsSettings() throws IOException {
        Path base = Files.writeString(folder.resolve("base.cfg"), "");
        launch.with("_CAUSAL_DELAY", 2).with("_DEBUG_SETTINGS", 1);
        RunSettings last = launch.runs("-c " + base + " -g " + folder + " -n 5 -m func -s 0,5 -F a b;c -- app")
                .get(9);
        Path file = folder.resolve("causal-09.cfg");
        assertThat(last.environment())
                .containsOnlyKeys("ROCPROFSYS_MODE", "ROCPROFSYS_CONFIG_FILE")
                .containsValue(base + ":" + file);
        assertThat(last.unset()).containsExactly("ROCPROFSYS_CAUSAL_DELAY");
        assertThat(Files.readAllLines(file))
                .contains("ROCPROFSYS_CAUSAL_DELAY = 2")
                .endsWith("ROCPROFSYS_CAUSAL_FIXED_SPEEDUP = 0,5", "ROCPROFSYS_CAUSAL_FUNCTION_SCOPE = \"b;c\"");
        assertThat(new Launch().run("-c " + file + " -- app"))
                .usingRecursiveComparison()
                .comparingOnlyFields("mode", "speedups", "scope", "waitSeconds")
                .isEqualTo(last);
    }

    @Test
    void aGeneratedFileRepeatsItsRunWhereverTheSettingsCameFrom() throws IOException {
        Path base =
                Files.writeString(folder.resolve("base.cfg"), "ROCPROFSYS_CAUSAL_MODE = function\n$env:THREADS = 4");
        String awkward = " \"a\" $b #c\n" + NativeText.of(new byte[] {(byte) 0xF6});
        RunSettings first = launch.with("_OUTPUT_PATH", awkward)
                .with("_CAUSAL_RANDOM_SEED", 7)
                .with("_MINE", 1)
                .run("-c " + base + " -g " + folder + " --progress A$b.run --progress c --latency d,e"
                        + " --until-confident -l app -F x$y -- env app");
        RunSettings again = new Launch().run("-c " + folder.resolve("causal-0.cfg") + " -- env app");
        assertThat(again)
                .usingRecursiveComparison()
                .ignoringFields("environment", "unset")
                .isEqualTo(first);
        assertThat(again.environment()).containsEntry("THREADS", "4").containsEntry("ROCPROFSYS_MINE", "1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ISO-8859-1", "UTF-16", "UTF-16LE"})
    void otherEncodingsAreRefusedUnlessXmlDeclaresThem(String encoding) throws IOException {
        Path file = folder.resolve("saved");
        String line = "-c " + file + " -- app";
        for (String text : List.of(TEXT, JSON)) {
            Files.writeString(file, text.replace("a#b", "größe"), Charset.forName(encoding));
            launch.refuses(line, "not UTF-8", "iconv");
        }
        Files.writeString(file, XML.replace("a#b", "größe").replace("utf-8", encoding), Charset.forName(encoding));
        assertThat(launch.run(line).scope().sourceScope()).containsExactly("größe.c:3$");
        Files.writeString(file, XML.replace("a#b", "größe"), StandardCharsets.ISO_8859_1);
        launch.refuses(line, "encoding that it declares");
    }

    private String using(String content) throws IOException {
        return "-c " + Files.writeString(folder.resolve("my.cfg"), content) + " -- app";
    }
}
