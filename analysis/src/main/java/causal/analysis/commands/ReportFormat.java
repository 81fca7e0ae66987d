package causal.analysis.commands;

import causal.analysis.views.Wording;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/** The forms of a report, each with the ending of a file name that implies it. */
enum ReportFormat {
    TEXT(".txt"),
    HTML(".html"),
    CSV(".csv"),
    JSON(".json"),
    SVG(".svg"),
    MARKDOWN(".md"),
    FOLDED(".folded"),
    PPROF(".pb.gz"),
    TRACE(".trace");

    private final String ending;

    ReportFormat(String ending) {
        this.ending = ending;
    }

    static ReportFormat impliedBy(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(format -> name.endsWith(format.ending))
                .findFirst()
                .orElse(TEXT);
    }

    /** Whether it has no place for warnings, which then go to standard error. */
    boolean isBare() {
        return this == CSV || this == SVG || this == FOLDED || this == PPROF || this == TRACE;
    }

    @Override
    public String toString() {
        return Wording.key(this);
    }
}
