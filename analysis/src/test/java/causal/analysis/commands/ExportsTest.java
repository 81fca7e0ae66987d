package causal.analysis.commands;

import static causal.analysis.commands.Invocation.report;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.analysis.formats.terminal.Screen;
import causal.core.Location;
import causal.core.Stack;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class ExportsTest {
    @TempDir
    Path folder;

    private final Recording recording = Recording.ofFourLines("/src/app.c");

    @Test
    void csvHasOneRowForEachLocationAndKeepsCallSitesApart() throws IOException {
        recording.withLatency = true;
        Location site = Location.line("/src/app.c", 12).calledFrom("/src/app.c:14");
        recording.lines.add(new Recording.Line(site, "", 0.08, speedup -> 0.4 * speedup, Stack.Activity.RUNNING));

        List<CSVRecord> rows =
                report("--format", "CSV", recording.writeTo(folder)).csv();

        assertThat(rows).extracting(row -> row.get("rank")).containsExactly("1", "", "2", "3", "4");
        assertThat(rows)
                .extracting(row -> Path.of(row.get("location")).getFileName())
                .doesNotHaveDuplicates();
        CSVRecord leader = rows.get(0);
        assertThat(leader.get("location")).isEqualTo("/src/app.c:12");
        assertThat(Double.parseDouble(leader.get("gain"))).isCloseTo(20, within(1.0));
        assertThat(20.0).isBetween(Double.valueOf(leader.get("gain_low")), Double.valueOf(leader.get("gain_high")));
    }

    @Test
    void frequentWakeUpsRaiseAGainALittleAndItsTopALot() throws IOException {
        // As much time again goes to system calls as to the lines.
        recording.busyProcessors = 12;
        recording.switchesPerSecond = 50_000;

        CSVRecord leader =
                report("--format", "csv", recording.writeTo(folder)).csv().get(0);

        assertThat(Double.parseDouble(leader.get("gain_low"))).isBetween(17.0, 20.0);
        assertThat(Double.parseDouble(leader.get("gain"))).isCloseTo(25, within(1.5));
        assertThat(Double.parseDouble(leader.get("gain_high"))).isCloseTo(40, within(3.0));
    }

    @ParameterizedTest
    @CsvSource({"0.75, 14, 17", "0.25, 21, 32"})
    void aThreadsWaitsMayShrinkWithItsWorkOnlyWhereItIsDisplaced(double busyProcessors, double least, double most)
            throws IOException {
        Recording waiting = new Recording().line("/src/app.c", 12, "solve(grid);", 0.4, speedup -> 0.3 * speedup);
        waiting.runningThreads = 0.75;
        waiting.busyProcessors = busyProcessors;

        CSVRecord leader =
                report("--format", "csv", waiting.writeTo(folder)).csv().get(0);

        assertThat(Double.parseDouble(leader.get("gain_high"))).isBetween(least, most);
    }

    @Test
    void thinDataHasNeitherRankNorGain() throws IOException {
        Path profile = Files.writeString(
                folder.resolve("thin.coz"),
                "experiment\tselected=a.c:1\tspeedup=0.50\tduration=1000\nthroughput-point\tname=p\tdelta=9\n");

        assertThat(report("--format", "csv", profile).out()).contains("\n,a.c:1,,,,not_enough_data,");
        assertThat(report("--format", "json", profile).json())
                .containsEntry("/rankings/0/findings/0/rank", "null")
                .containsEntry("/rankings/0/findings/0/gain", "null");
    }

    @Test
    void jsonHoldsEveryMetricWithCurvesAndCoverage() throws IOException {
        recording.withLatency = true;

        Map<String, String> json =
                report("--format", "json", recording.writeTo(folder)).json();

        assertThat(json)
                .containsEntry("/rankings/0/findings/0/location", "/src/app.c:12")
                .containsEntry("/rankings/0/findings/0/callers/0/caller", "/src/main.c:7")
                .containsEntry("/rankings/3/measure", "p99_latency")
                .containsEntry("/coverage/share_tried", "93")
                .containsEntry("/coverage/hottest_untried/0/location", "/src/log.c:3");
        assertThat(Double.valueOf(json.get("/rankings/0/findings/0/fit/gain/20")))
                .isCloseTo(40, within(2.0));
    }

    @Test
    void svgHasAPanelWithBandForEachFinding() throws Exception {
        Path figure = folder.resolve("figure.svg");
        report("-o", figure, recording.writeTo(folder));

        Document svg = parseXml(Files.readString(figure));

        assertThat(svg.getElementsByTagName("polygon").getLength()).isEqualTo(4);
        assertThat(svg.getDocumentElement().getTextContent())
                .contains("1. app.c:12", "Gain: fall in time per visit (%)");
    }

    @Test
    void foldedStacksAddUpToTheSampledTime() throws IOException {
        recording.lines.set(
                2, new Recording.Line(Location.line("/src/io.c", 5), "", 0.6, speedup -> 0, Stack.Activity.WAITING));

        // Six threads for 24 s, in microseconds.
        assertThat(report("--format", "folded", recording.writeTo(folder)).out())
                .isEqualTo("main;step() 57600000\nmain;step();[waiting] 86400000\n");
    }

    @Test
    void traceHasASliceForEachExperimentAndTheCounters() throws IOException {
        Map<String, String> trace =
                report("--format", "trace", recording.writeTo(folder)).json();

        assertThat(trace.values()).filteredOn("X"::equals).hasSize(240);
        assertThat(trace)
                .containsEntry("/traceEvents/3/name", "/src/app.c:12 50 % faster")
                .containsEntry("/traceEvents/3/ts", "100000")
                .containsEntry("/traceEvents/3/dur", "100000")
                .containsEntry("/traceEvents/242/name", "Visits to frame")
                .containsEntry("/traceEvents/242/args/per second", "10000")
                .containsValues("Memory", "Steal time");
    }

    @Test
    void markdownEscapesWhatWouldBecomeMarkup() throws IOException {
        recording.line("/src/a_b.c", 1, "x = *p | <b>[y](http://z)`", 0.01, speedup -> 0);

        assertThat(report("--format", "markdown", recording.writeTo(folder)).out())
                .contains("| 1 | app.c:12 | +", "| a\\_b.c:1 |", "x = \\*p \\| \\<b\\>\\[y\\](http\\://z)\\`");
    }

    @Provide
    Arbitrary<String> awkwardNames() {
        Arbitrary<String> pieces = Arbitraries.of(
                "=1+1",
                "@x",
                "-",
                "+",
                "\u001B[2J",
                "\u009B",
                "\n",
                "\r",
                "\t",
                "\0",
                "\"",
                ",",
                ";",
                "|",
                "\\",
                "<a>",
                "&",
                "]]>",
                "%s",
                "\u202E",
                "\uFFFF",
                "é",
                "漢字".repeat(30),
                " ",
                "/",
                "word ".repeat(20),
                "x".repeat(90));
        return pieces.list().ofMinSize(1).ofMaxSize(6).map(list -> String.join("", list));
    }

    @Property(tries = 25, seed = "7")
    void namesStayTextInEveryFormat(@ForAll("awkwardNames") String name) throws Exception {
        var awkward = new Recording().line(name, 1, name, 1, speedup -> 0.4 * speedup);
        awkward.point = awkward.function = awkward.caller = name;
        awkward.command = List.of(name);
        awkward.notes.add(name);
        Path scratch = Files.createTempDirectory("names");
        Path journal = awkward.writeTo(scratch);
        try {
            for (String format : List.of("text", "csv", "svg", "markdown", "folded")) {
                Invocation result = report("--format", format, journal);
                assertThat(result.out() + result.err()).as(format).doesNotContainPattern("[\\p{Cc}\\u202E&&[^\\n]]");
            }
            assertThat(report(journal).out().lines()).allMatch(line -> Screen.width(line) <= 80);
            assertThat(report("--format", "csv", journal).csv()).singleElement().satisfies(row -> {
                assertThat(row.isConsistent()).isTrue();
                assertThat(row.toList()).noneMatch(cell -> cell.matches("\\s*[-=+@].*"));
            });
            assertThat(parseXml(report("--format", "svg", journal).out())
                            .getElementsByTagName("a")
                            .getLength())
                    .isZero();
            assertThat(report("--format", "folded", journal).out()).matches("main;[^;\\n]+ \\d+\\n");
            assertThat(report("--format", "markdown", journal).out().lines().filter(line -> line.startsWith("|")))
                    .hasSize(3)
                    .allMatch(line -> line.replaceAll("\\\\.|[^|]", "").length() == 8);
            assertThat(report("--format", "json", journal).json()).containsEntry("/rankings/0/point", name);
        } finally {
            for (Path path : List.of(journal, journal.getParent(), scratch)) Files.delete(path);
        }
    }

    private static Document parseXml(String text) throws Exception {
        return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(new StringReader(text)));
    }
}
