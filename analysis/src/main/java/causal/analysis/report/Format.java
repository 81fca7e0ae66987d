package causal.analysis.report;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/** The forms of a report, each with the ending of a file name that implies it. */
enum Format {
    TEXT(".txt"),
    HTML(".html"),
    CSV(".csv"),
    JSON(".json"),
    SVG(".svg"),
    MARKDOWN(".md"),
    FOLDED(".folded"),
    TRACE(".trace");

    private final String ending;

    Format(String ending) {
        this.ending = ending;
    }

    static Format impliedBy(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(format -> name.endsWith(format.ending))
                .findFirst()
                .orElse(TEXT);
    }

    /** Whether it has no place for warnings, which then go to standard error. */
    boolean isBare() {
        return this == CSV || this == SVG || this == FOLDED || this == TRACE;
    }

    @Override
    public String toString() {
        return Wording.key(this);
    }
}
