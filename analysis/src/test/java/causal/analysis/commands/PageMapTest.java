package causal.analysis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The flame graph, the tabs, the plan, and the address that holds the reader's place. */
class PageMapTest extends BrowserTest {
    private final Recording recording = Recording.ofFourLines("/src/app.c");

    PageMapTest() {
        recording.functions = Map.of(12, "solve", 14, "encode", 15, "polish");
    }

    private static String frame(String name) {
        return ".frame[aria-label='" + name + "']";
    }

    private static double widthOf(String name) {
        return (double) find(frame(name)).getRect().width / find("#frames").getRect().width;
    }

    @Test
    void aFrameIsAsWideAsItsGainOrAsItsTimeAndThenWorthlessIsGrey() throws IOException {
        open(recording);
        assertThat(find("#frames").getRect().y).isLessThan(500);
        assertThat(widthOf("solve")).isCloseTo(20.0 / 26, within(0.04));
        assertThat(browser.findElements(By.cssSelector(frame("polish")))).isEmpty();
        click("#width [value=time]");
        assertThat(widthOf("solve")).isCloseTo(0.08, within(0.01));
        assertThat(widthOf("polish")).isCloseTo(0.6, within(0.01));
        assertThat(find(frame("polish")).getCssValue("background-image")).contains("rgb(201, 206, 214) 100%");
        assertThat(find(frame("solve")).getCssValue("background-image")).contains("rgb(169, 227, 205) 100%");
    }

    @Test
    void clickingZoomsAndOpensTheCurveAndTheSourceAndSearchingHighlights() throws IOException {
        open(recording);
        find("#search").sendKeys("ENCO");
        assertThat(texts(".frame.found span")).containsExactly("encode");
        assertThat(percentAfter("1 frame with", text("#found"))).isCloseTo(600.0 / 26, within(4.0));
        click(frame("app.c:14"));
        assertThat(widthOf("app.c:14")).isCloseTo(1, within(0.01));
        assertThat(text("#frame .source")).contains("encode(frame);");
        assertThat(paintedShareOf("#frame canvas")).isGreaterThan(0.02);
        click(frame("the whole program"));
        assertThat(widthOf("app.c:14")).isLessThan(0.5);
        assertThat(text("#frame")).isEmpty();
    }

    @Test
    void theViewsAreTabs() throws IOException {
        recording.processes = Map.of(recording.lines.get(0).location(), "solver");
        open(recording);
        assertThat(texts("#tabs button")).contains("Lines", "Functions", "Subtrees", "Files", "Threads");
        clickTab("Functions");
        assertThat(texts(".finding .name")).startsWith("solve", "encode");
        clickTab("Processes");
        assertThat(texts(".finding .name")).containsExactly("solver");
    }

    private double whatIf(String... changes) throws IOException {
        var words = new ArrayList<Object>(List.of("--format", "json", folder));
        for (String change : changes) words.add("--what-if=" + change);
        return Double.parseDouble(Invocation.report(words.toArray()).json().get("/rankings/0/what_if/gain"));
    }

    @Test
    void thePlanGivesTheJointGainThatTheCommandGivesAndSavesSharedTimeOnce() throws IOException {
        open(recording);
        click(".finding:nth-child(1) .tick");
        click(".finding:nth-child(2) .tick");
        find("#plan-rows li:first-child input").sendKeys(Keys.PAGE_DOWN, Keys.PAGE_DOWN);
        assertThat(text("#plan-rows li:first-child output")).startsWith("30 % faster");
        assertThat(text("#joint")).contains("10,000 → 12,");
        assertThat(percentAfter("a gain of", text("#joint")))
                .isCloseTo(whatIf("app.c:12=30", "app.c:14=50"), within(0.2));

        click("#plan-rows li:last-child button");
        clickTab("Subtrees");
        find("#filter").sendKeys("solve");
        click(".finding .tick");
        assertThat(percentAfter("a gain of", text("#joint"))).isCloseTo(whatIf("app.c:12=30", "solve=50"), within(0.2));
    }

    private static List<Object> place() {
        return List.of(
                text("#metric option:checked"),
                text("#headline"),
                text("#tabs [aria-selected=true]"),
                String.valueOf(find("#filter").getDomProperty("value")),
                texts(".finding .name"),
                texts(".finding[open] .name"),
                texts("#plan-rows .name"),
                texts(".frame"));
    }

    @Test
    void reloadAndBackKeepThePlace() throws IOException {
        recording.withLatency = true;
        open(recording);
        List<Object> first = place();
        find("#metric").sendKeys("Mean");
        clickTab("Functions");
        click("[data-column=samples]");
        find("#filter").sendKeys("ol");
        click(".finding:first-child .name");
        click(".finding:last-child .tick");
        click(frame("solve"));
        List<Object> last = place();
        assertThat(last).contains("Functions", "ol", List.of("polish", "solve"), List.of("solve"));

        browser.navigate().refresh();
        assertThat(place()).isEqualTo(last);
        browser.findElement(By.linkText("The run")).click();
        browser.navigate().back();
        assertThat(place()).isEqualTo(last);
        browser.get("about:blank");
        browser.navigate().back();
        assertThat(place()).isEqualTo(last);
        for (int step = 0; step < 5; step++) browser.navigate().back();
        assertThat(place()).isEqualTo(first);
    }

    @Test
    void anAddressThatMakesNoSenseOpensTheUsualPlace() throws IOException {
        open(recording);
        List<Object> usual = place();
        browser.get(browser.getCurrentUrl() + "#metric=length&view=x&sort=constructor&frame=9999&plan=oops");
        browser.navigate().refresh();
        assertThat(place()).isEqualTo(usual);
    }

    @Test
    void itOpensOnTheMetricWithAFindingAndAnotherMetricKeepsTheOpenRow() throws IOException {
        recording.withLatency = true;
        recording.isPaced = true;
        open(recording);
        assertThat(text("#metric option:checked")).startsWith("Mean latency");
        click(".finding:nth-child(1) .name");
        click(".finding:nth-child(2) .name");
        find("#metric").sendKeys("Through");
        assertThat(texts(".finding[open] .name")).containsExactly("app.c:14");
    }
}
