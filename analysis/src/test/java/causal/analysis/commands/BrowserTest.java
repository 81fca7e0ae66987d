package causal.analysis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.logging.LogType;

/** What the tests of the page share: a real browser, in which no test may cause an error. */
abstract class BrowserTest {
    static ChromeDriver browser;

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
        browser = null;
    }

    void open(Recording recording) throws IOException {
        recording.writeTo(folder);
        show();
    }

    void show() {
        Path page = folder.resolve("page.html");
        Invocation.report("--format", "html", "-o", page, folder);
        browser.get(page.toUri().toString());
    }

    static void emulate(int width, String scheme) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        browser.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    static void press(CharSequence keys) {
        browser.switchTo().activeElement().sendKeys(keys);
    }

    /** Lets the events and the layout that an action caused come to rest. */
    static void settle() {
        browser.executeAsyncScript(
                "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0])))");
    }

    static WebElement find(String selector) {
        settle();
        return browser.findElement(By.cssSelector(selector));
    }

    static String text(String selector) {
        return find(selector).getText();
    }

    static List<String> texts(String selector) {
        settle();
        return browser.findElements(By.cssSelector(selector)).stream()
                .map(WebElement::getText)
                .toList();
    }

    static Object overflowPixels() {
        return browser.executeScript("return arguments[0].scrollWidth - arguments[0].clientWidth", find("html"));
    }

    static double paintedShareOf(String canvas) {
        String script = """
                const canvas = arguments[0];
                const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
                return pixels.filter((alpha, i) => i % 4 === 3 && alpha > 0).length * 4 / pixels.length;""";
        return ((Number) browser.executeScript(script, find(canvas))).doubleValue();
    }

    static void click(String selector) {
        // The plan lies over the foot of the window.
        browser.executeScript("arguments[0].scrollIntoView({block: 'center'})", find(selector));
        find(selector).click();
    }

    static void clickTab(String name) {
        browser.findElement(By.xpath("//button[@role='tab' and text()='" + name + "']"))
                .click();
    }

    /** The first percentage after these words. */
    static double percentAfter(String words, String text) {
        Matcher figure =
                Pattern.compile(Pattern.quote(words) + "\\s*\\+?([0-9.]+) %").matcher(text);
        assertThat(figure.find()).as(text).isTrue();
        return Double.parseDouble(figure.group(1));
    }
}
