package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualLinksTest {
    private static final Path DOCS = Product.ROOT.resolve("docs");

    @Test
    void everyRelativeLinkAndAnchorResolves() throws IOException {
        List<Path> pages = new ArrayList<>(pagesIn(Product.ROOT));
        pages.addAll(pagesIn(DOCS));
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (String link : brokenLinks(page)) broken.add(Product.ROOT.relativize(page) + ": " + link);
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        assertThat(Page.read(Product.ROOT.resolve("README.md")).localLinks())
                .containsAll(pagesIn(DOCS).stream()
                        .map(page -> "docs/" + page.getFileName())
                        .toList());
    }

    @Test
    void aMissingFileOrHeadingIsFoundButCodeIsNoLink(@TempDir Path folder) throws IOException {
        Path page = Files.writeString(folder.resolve("a.md"), """
                # The `--pid` flag, again
                [good](#the---pid-flag-again) [web](https://example.org/b.md) `table[1](x)`
                [no file](b.md) [no heading](a.md#comment)
                ```sh
                # comment
                ```
                """);
        assertThat(brokenLinks(page)).containsExactly("b.md", "a.md#comment");
    }

    private static List<String> brokenLinks(Path page) {
        return Page.read(page).localLinks().stream()
                .filter(link -> !resolves(page, link))
                .toList();
    }

    private static boolean resolves(Path page, String link) {
        String[] parts = link.split("#", 2);
        Path file = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        return Files.exists(file)
                && (parts.length == 1 || Page.read(file).anchors().contains(parts[1]));
    }

    private static List<Path> pagesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }
}
