package causal.analysis.views;

import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Gains;
import causal.analysis.verdicts.Ranking;
import causal.core.Location;
import causal.core.UserError;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user asks of a profile, beyond the usual report.
 *
 * @param view the kind of the rows; null for the usual ones, which may open with subtrees
 * @param changes by how many percent each location gets faster, by the names that the user gave
 */
public record Question(Location.@Nullable Kind view, Map<String, Integer> changes) {
    public static final Question USUAL = new Question(null, Map.of());
    private static final int NAMES_OFFERED = 5;

    Location.Kind rows() {
        return view == null ? Location.Kind.LINE : view;
    }

    /** A name is looked for among the view's rows, and then among the lines and the subtrees. */
    Map<Location, Integer> resolve(Gains gains) {
        Map<Location, Integer> resolved = new LinkedHashMap<>();
        changes.forEach((name, percent) -> {
            List<Location> found = Stream.of(rows(), Location.Kind.LINE, Location.Kind.SUBTREE)
                    .map(kind -> matches(name, gains.ranking(kind)))
                    .filter(matches -> !matches.isEmpty())
                    .findFirst()
                    .orElseThrow(() -> new UserError(
                            "--what-if: no sampled location is named '" + name + "'.",
                            "Name a FILE:LINE or a function as the report shows it; --top 0 lists them all."));
            if (found.size() > 1) {
                throw new UserError(
                        "--what-if: '" + name + "' names " + found.size() + " locations.",
                        "Choose among: "
                                + found.stream()
                                        .limit(NAMES_OFFERED)
                                        .map(Location::name)
                                        .collect(Collectors.joining(", ")));
            }
            if (resolved.put(found.get(0), percent) != null)
                throw new UserError(
                        "--what-if names " + found.get(0).name() + " twice.", "Give each location one percentage.");
        });
        return resolved;
    }

    /** The whole name, or else the end of a path, or a function without its qualifiers or parameters. */
    private static List<Location> matches(String name, Ranking ranking) {
        List<Location> all = ranking.findings().stream()
                .map(Finding::location)
                .filter(location -> !location.isCallSite())
                .toList();
        List<Location> exact =
                all.stream().filter(location -> location.name().equals(name)).toList();
        Pattern ending = Pattern.compile("(?:^|[/.: ])" + Pattern.quote(name) + "(?:$|\\()");
        return exact.isEmpty()
                ? all.stream()
                        .filter(location -> ending.matcher(location.name()).find())
                        .toList()
                : exact;
    }
}
