package causal.analysis.commands;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The system's browser. Both programs are named, so Selenium downloads nothing. */
final class Chromium {
    private Chromium() {}

    static ChromeDriver start() {
        var options = new ChromeOptions()
                .setBinary(onPath("chromium", "chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync");
        if ("root".equals(System.getProperty("user.name"))) options.addArguments("--no-sandbox");
        options.setCapability("goog:loggingPrefs", Map.of("browser", "WARNING"));
        var service = new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver", "chromium-driver"))
                .build();
        return new ChromeDriver(service, options);
    }

    private static File onPath(String name, String debianPackage) {
        Optional<Path> found = Arrays.stream(System.getenv("PATH").split(":", -1))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(found.isPresent(), name + " is missing: install " + debianPackage);
        return found.orElseThrow().toFile();
    }
}
