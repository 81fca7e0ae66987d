package causal.analysis.commands;

import causal.analysis.views.Question;
import causal.core.Location;
import causal.core.UserError;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that ask for another view of a profile, or for the outcome of several changes. */
final class Questions {
    private static final Pattern CHANGE = Pattern.compile("(.+)=\\s*([0-9]{1,3})\\s*%?\\s*");

    private enum View {
        LINE,
        FUNCTION,
        SUBTREE,
        FILE,
        MODULE,
        THREAD,
        PROCESS,
        RANK,
        LOCK
    }

    @Option(
            names = "--by",
            paramLabel = "VIEW",
            description =
                    "Give a row to each line, function, subtree, file, module, thread, process, MPI rank or lock. A subtree is a function with all that it calls.")
    private @Nullable View view;

    @Option(
            names = "--what-if",
            paramLabel = "LOCATION=PERCENT",
            description =
                    "Say what it would gain if the location took that much less time, and what would limit next. Repeat it for several changes at once.")
    private List<String> changes = new ArrayList<>();

    Question question() {
        Map<String, Integer> percents = new LinkedHashMap<>();
        for (String change : changes) {
            Matcher parts = CHANGE.matcher(change);
            if (!parts.matches() || Integer.parseInt(parts.group(2)) > 100) {
                throw new UserError(
                        "--what-if cannot be '" + change + "'.",
                        "Give a location and a whole percentage from 0 to 100, as in main.c:42=30.");
            }
            if (percents.put(parts.group(1).strip(), Integer.parseInt(parts.group(2))) != null) {
                throw new UserError(
                        "--what-if names " + parts.group(1) + " twice.", "Give each location one percentage.");
            }
        }
        if (view == View.RANK && !percents.isEmpty())
            throw new UserError(
                    "--what-if cannot be combined with --by rank.", "Drop --by, and name lines or functions.");
        return new Question(view == null ? null : Location.Kind.valueOf(view.name()), percents);
    }
}
