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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.logging.LogType;

/** The page, used in a real browser. */
class PageTest {
    private static ChromeDriver browser;

    @TempDir
    Path folder;

    @BeforeEach
    void startBrowser() {
        if (browser == null) browser = Chromium.start();
        emulate(1280, "light");
    }

    @AfterEach
    void pageLoggedNoError() {
        if (browser != null)
            assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
    }

    @AfterAll
    static void quitBrowser() {
        if (browser != null) browser.quit();
    }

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

        Matcher answer = Pattern.compile("32 % faster gains \\+([0-9.]+) %").matcher(text(".what-if output"));
        assertThat(answer.find()).as(text(".what-if output")).isTrue();
        assertThat(Double.parseDouble(answer.group(1))).isCloseTo(12.8, within(1.0));
    }

    @Test
    void sortsFiltersAndOpensByKeyboard() throws IOException {
        open(Recording.ofFourLines("/src/app.c"));

        find("#sort").sendKeys("share");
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

        assertThat(text("#headline")).contains("p99 latency would fall");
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

        assertThat(text(".coverage")).contains("93.0 % of the samples", "4 of 5 sampled locations", "log.c:3");
        assertThat(texts("figcaption b"))
                .containsExactly(
                        "Visits to frame", "Processor use", "Memory", "Context switches", "Frequency", "Steal time");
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
    void saysWhyThereAreNoExperiments() throws IOException {
        var recording = Recording.ofFourLines("/src/app.c");
        recording.rounds = 0;
        recording.notes.add("No progress point was reached.");
        open(recording);

        assertThat(text("main")).contains("no usable experiments", "No progress point was reached.");
        assertThat(texts("#hottest .name")).startsWith("app.c:15", "app.c:14");
    }

    private void open(Recording recording) throws IOException {
        recording.writeTo(folder);
        show();
    }

    private void show() {
        Path page = folder.resolve("page.html");
        Invocation.report("--format", "html", "-o", page, folder);
        browser.get(page.toUri().toString());
    }

    private static void emulate(int width, String scheme) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        browser.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    private static void press(CharSequence keys) {
        browser.switchTo().activeElement().sendKeys(keys);
    }

    /** Lets the events and the layout that an action caused come to rest. */
    private static void settle() {
        browser.executeAsyncScript(
                "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0])))");
    }

    private static WebElement find(String selector) {
        settle();
        return browser.findElement(By.cssSelector(selector));
    }

    private static String text(String selector) {
        return find(selector).getText();
    }

    private static List<String> texts(String selector) {
        settle();
        return browser.findElements(By.cssSelector(selector)).stream()
                .map(WebElement::getText)
                .toList();
    }

    private static Object overflowPixels() {
        return browser.executeScript("return arguments[0].scrollWidth - arguments[0].clientWidth", find("html"));
    }

    private static double paintedShareOf(String canvas) {
        String script = """
                const canvas = arguments[0];
                const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
                return pixels.filter((alpha, i) => i % 4 === 3 && alpha > 0).length * 4 / pixels.length;""";
        return ((Number) browser.executeScript(script, find(canvas))).doubleValue();
    }
}
