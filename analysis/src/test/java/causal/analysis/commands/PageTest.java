package causal.analysis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.core.Location;
import causal.core.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The page, used in a real browser. */
class PageTest extends BrowserTest {
    @Test
    void leadsWithTheAnswerAndPlotsTheLeadersWithoutFetchingAnything() throws IOException {
        open(Recording.ofFourLines("/src/app.c"));

        assertThat(text("#headline")).startsWith("Optimise app.c:12");
        assertThat(texts(".finding .name")).containsExactly("app.c:12", "app.c:14", "app.c:15", "app.c:30");
        assertThat(texts(".tag")).contains("cold but critical", "hot but worthless", "makes things worse");
        assertThat(text(".callers")).contains("main.c:7", "100.0 %");
        assertThat(paintedShareOf(".finding canvas")).isGreaterThan(0.03);
        assertThat(browser.executeScript("return performance.getEntriesByType('resource').length"))
                .isEqualTo(0L);
        assertThat(Files.readString(folder.resolve("page.html")))
                .contains("Leon Sorokin", "Permission is hereby granted");
    }

    @Test
    void sliderAnswersWhatIf() throws IOException {
        open(Recording.ofFourLines("/src/app.c"));

        find(".what-if input").sendKeys(Keys.PAGE_DOWN, Keys.PAGE_DOWN, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);

        assertThat(text(".what-if output")).matches("32 % faster: 10,000 → 11,[3-6]00 visits a second, a gain of .*");
        assertThat(percentAfter("a gain of", text(".what-if output"))).isCloseTo(12.8, within(1.0));
    }

    @Test
    void sortsFiltersAndOpensByKeyboard() throws IOException {
        open(Recording.ofFourLines("/src/app.c"));

        find("[data-column=samples]").sendKeys(Keys.ENTER);
        assertThat(texts(".finding .name")).containsExactly("app.c:15", "app.c:14", "app.c:12", "app.c:30");
        find("summary.row").sendKeys(Keys.END);
        press(Keys.ENTER);
        assertThat(text(".finding:last-child .verdict")).contains("contention");
        press("/");
        press("ENCODE");
        assertThat(texts(".finding .name")).containsExactly("app.c:14");
        assertThat(text("#count")).isEqualTo("1 of 4 locations");
    }

    @Test
    void offersEachProgressPointWithItsPercentilesAndCallSites() throws IOException {
        var recording = Recording.ofFourLines("/src/app.c");
        recording.withLatency = true;
        Location site = Location.line("/src/app.c", 12).calledFrom(recording.caller);
        recording.lines.add(new Recording.Line(site, "", 0.08, speedup -> 0.4 * speedup, Stack.Activity.RUNNING));
        open(recording);
        assertThat(text(".call-sites")).contains("from main.c:7");

        find("#metric").sendKeys("P99");

        assertThat(text("#headline")).containsPattern("[0-9.]+ → [0-9.]+ µs. That is a gain .* p99 latency would fall");
        assertThat(text("#baselines")).contains("mean latency", "median latency", "p99 latency", "µs");
        assertThat(texts(".finding:first-child .measures tbody tr")).hasSize(3);
    }

    @Test
    void annotatesTheSourceOnlyWhileTheFileStillMatches() throws IOException {
        Path source = folder.resolve("app.c");
        var recording = Recording.ofFourLines(source.toString());
        List<String> lines = new ArrayList<>(Collections.nCopies(30, "// around"));
        int[] numbers = {12, 14, 15, 30};
        for (int i = 0; i < numbers.length; i++)
            lines.set(numbers[i] - 1, "  " + recording.lines.get(i).text());
        Files.writeString(source, "\uFEFF" + String.join("\r\n", lines));
        open(recording);
        assertThat(texts(".finding:first-child .source-line")).hasSize(11);
        assertThat(text(".source")).contains("// around").containsPattern("\\+[56]\\.\\d %\\s+14\\s+encode");

        Files.writeString(source, "// a new first line\n" + String.join("\n", lines));
        show();
        assertThat(text(".source")).contains("solve(grid);").doesNotContain("// around");
        assertThat(text(".detail")).contains("as recorded");
    }

    @Test
    void tellsOfTheRunItself() throws IOException {
        open(Recording.ofFourLines("/src/app.c"));

        browser.findElement(By.linkText("The run")).sendKeys(Keys.ENTER);

        assertThat(text(".coverage")).contains("93.0 % has a verdict", "7.0 % needs more data");
        assertThat(text("#machine")).startsWith("The machine was quiet");
        assertThat(text("#longer-run")).startsWith("A longer run would not change the leaders");
        assertThat(texts("figcaption b"))
                .containsExactly(
                        "Visits to frame",
                        "Processor use",
                        "Memory",
                        "Context switches",
                        "Frequency",
                        "Steal time",
                        "Other programs");
        assertThat(paintedShareOf(".timeline canvas")).isGreaterThan(0.1);
    }

    @Test
    void followsTheSystemsThemeAndFitsAPhone() throws IOException {
        emulate(340, "dark");
        var recording = Recording.ofFourLines("/src/" + "long".repeat(30) + ".c");
        recording.point = "point".repeat(30);
        recording.withLatency = true;
        open(recording);

        assertThat(find("body").getCssValue("background-color")).isEqualTo("rgba(17, 21, 27, 1)");
        find("#theme").click();
        assertThat(find("body").getCssValue("background-color")).isEqualTo("rgba(245, 246, 248, 1)");
        assertThat(overflowPixels()).isEqualTo(0L);
        click(".finding .tick");
        click(".points summary");
        assertThat(browser.executeScript("""
                        return [...document.querySelectorAll('.interval, td, output, #joint')]
                            .filter((part) => part.getBoundingClientRect().right > innerWidth - 10)
                            .map((part) => part.textContent)""")).isEqualTo(List.of());
        browser.findElement(By.linkText("The run")).click();
        assertThat(overflowPixels()).isEqualTo(0L);
    }

    @Test
    void namesStayText() throws IOException {
        String name = "<!--<script>{{data}}<img src=x><b id=planted>$1\\";
        var recording = new Recording().line(name, 1, "</script>" + name, 0.5, speedup -> 0.4 * speedup);
        recording.point = recording.function = recording.caller = name;
        recording.command = List.of(name);
        recording.notes.add(name);
        open(recording);

        for (String part : List.of("#command", "#headline", "#metric", "#warnings", ".source", ".callers")) {
            assertThat(text(part)).as(part).contains(name);
        }
        browser.findElement(By.linkText("The run")).click();
        assertThat(text("figcaption")).contains(name);
        assertThat(browser.findElements(By.cssSelector("img, #planted"))).isEmpty();
    }

    @Test
    void buildsALongListInBatchesAndFiltersAllOfIt() throws IOException {
        var recording = new Recording();
        recording.rounds = 2;
        for (int line = 1; line <= 2000; line++) recording.line("/src/flat.c", line, "", 0.0005, speedup -> 0);
        open(recording);

        assertThat(browser.findElements(By.className("finding"))).hasSize(100);
        find("#more").click();
        assertThat(browser.findElements(By.className("finding"))).hasSize(200);
        find("#filter").sendKeys(":1999");
        assertThat(texts(".finding .name")).containsExactly("flat.c:1999");
    }

    @Test
    void saysOnTheRunsScreenThatOtherProgramsWereBusyAndThatItIsNotSettled() throws IOException {
        var recording = Recording.ofFourLines("/src/app.c");
        recording.otherProcessors = 0.8;
        recording.rounds = 2;
        open(recording);
        browser.findElement(By.linkText("The run")).click();
        assertThat(text("#machine")).startsWith("The machine was busy: other programs used 40 % of its 2 processors");
        assertThat(text("#longer-run")).startsWith("A longer run would help");
        assertThat(browser.findElements(By.cssSelector(".segments .pays"))).isEmpty();
    }

    @Test
    void anyColumnSortsBothWaysAndTheFilterGoesByWhatIsShown() throws IOException {
        open(Recording.ofFourLines("/hidden/app.c"));
        click("[data-column=gain]");
        assertThat(texts(".finding .name")).containsExactly("app.c:30", "app.c:15", "app.c:14", "app.c:12");
        click("[data-column=name]");
        assertThat(texts(".finding .name")).containsExactly("app.c:12", "app.c:14", "app.c:15", "app.c:30");
        find("#filter").sendKeys("things worse");
        assertThat(texts(".finding .name")).containsExactly("app.c:30");
        find("#filter").sendKeys(Keys.chord(Keys.CONTROL, "a"), "hidden");
        assertThat(text("#rows-note")).isEqualTo("No location matches “hidden”.");
    }

    @Test
    void explainsWhatIsMissingAndCountsARowsExperimentsOnce() throws IOException {
        var recording = new Recording().line("/src/app.c", 1, "", 0.5, speedup -> 0.4 * speedup);
        recording.caller = "";
        recording.function = "main";
        recording.frames = List.of();
        open(recording);
        assertThat(texts(".missing")).hasSize(2).anyMatch(why -> why.startsWith("There is no source"));
        click(".points summary");
        int listed = texts(".points td:last-child").stream()
                .mapToInt(Integer::parseInt)
                .sum();
        assertThat(text(".detail")).containsOnlyOnce(" experiments").contains(listed + " experiments");
    }

    @Test
    void explainsWhyALatencyHasNoPercentiles() throws IOException {
        var recording = Recording.ofFourLines("/src/app.c");
        recording.withLatency = true;
        recording.pairsRequests = false;
        open(recording);
        find("#metric").sendKeys("Mean");
        assertThat(text(".detail")).contains("There are no percentiles here");
    }

    @Test
    void withoutJavaScriptTheHeadlineAndTheFirstRowsShow() throws IOException {
        browser.executeCdpCommand("Emulation.setScriptExecutionDisabled", Map.of("value", true));
        try {
            open(Recording.ofFourLines("/src/<b>&.c"));
            assertThat(browser.findElement(By.tagName("body")).getText())
                    .contains("Optimise <b>&.c:12.", "<b>&.c:30", "10,000 → 12,")
                    .doesNotContain("Where the gain is");
        } finally {
            browser.executeCdpCommand("Emulation.setScriptExecutionDisabled", Map.of("value", false));
        }
    }

    @Test
    void saysWhyThereAreNoExperiments() throws IOException {
        var recording = Recording.ofFourLines("/src/app.c");
        recording.rounds = 0;
        recording.notes.add("No progress point was reached.");
        open(recording);

        assertThat(text("main")).contains("no usable experiments", "No progress point was reached.");
        assertThat(texts("#hottest .name")).startsWith("app.c:15", "app.c:14");
    }
}
