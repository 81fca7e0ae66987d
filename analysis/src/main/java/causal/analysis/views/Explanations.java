package causal.analysis.views;

import causal.analysis.estimation.Estimate;
import causal.analysis.verdicts.Balance;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Lead;
import causal.analysis.verdicts.Makeup;
import causal.analysis.verdicts.Pace;
import causal.analysis.verdicts.PageFaults;
import causal.analysis.verdicts.Ranking;
import causal.analysis.verdicts.WhatIf;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Stack;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sentences that say why a figure is what it is. Each is empty where there is nothing to tell. */
public final class Explanations {
    private static final int SPANS_NAMED = 8;
    private static final double MOSTLY_WORKING = 0.9;
    private static final double NOTABLE_SHARE = 0.05;
    private static final double PLAIN_SHARE = 0.9;
    private static final double LIMITING_SHARE = 0.4;
    private static final Pattern AWAITS = Pattern.compile("^[^#]*\\b(await|async for|async with)\\b");
    private static final int CALLEES_NAMED = 3;
    private static final int CALLERS_NAMED = 10;

    private Explanations() {}

    /** The parts of the time that are not the location's own code, the largest first. */
    static List<Hotspots.Share<String>> foreignParts(Makeup makeup) {
        return Stream.concat(
                        makeup.callees().stream()
                                .limit(CALLEES_NAMED)
                                .map(callee -> new Hotspots.Share<>(name(callee), callee.share())),
                        Stream.of(
                                new Hotspots.Share<>("page faults", makeup.pageFaults()),
                                new Hotspots.Share<>("system calls", makeup.systemCalls()),
                                new Hotspots.Share<>("waits", makeup.waits())))
                .filter(part -> part.share() >= NOTABLE_SHARE)
                .sorted(Comparator.comparingDouble(part -> -part.share()))
                .toList();
    }

    private static String name(Makeup.Callee callee) {
        return callee.function().isEmpty() || callee.library().isEmpty()
                ? callee.function() + callee.library()
                : callee.function() + " (" + callee.library() + ")";
    }

    static String makeup(Makeup makeup) {
        List<Hotspots.Share<String>> parts = foreignParts(makeup);
        if (parts.isEmpty() || makeup.own() > PLAIN_SHARE || makeup.waits() > PLAIN_SHARE) return "";
        return "Its time: "
                + Stream.concat(
                                parts.stream(),
                                Stream.of(new Hotspots.Share<>("its own code", makeup.own()))
                                        .filter(own -> own.share() >= NOTABLE_SHARE))
                        .map(part -> percent(part.share()) + " in " + part.of())
                        .collect(Collectors.joining(", "))
                + ".";
    }

    /** For the headline, where the cure is not in the location's own code. */
    static String mainPart(Makeup makeup) {
        return foreignParts(makeup).stream()
                .findFirst()
                .filter(part -> part.share() > makeup.own() && part.share() > makeup.waits())
                .map(part -> " Of its time, " + percent(part.share()) + " is in " + part.of() + ".")
                .orElse("");
    }

    static String pageFaults(PageFaults faults, Ranking ranking) {
        return " Page faults take %s of the running time. ".formatted(percent(faults.share()))
                + faults.gain()
                        .map(gain -> "If the program reused its memory and had none" + Outcome.sentence(ranking, gain))
                        .orElse("Reusing memory would spare them, but this run shows no clear gain from that.");
    }

    static String balance(Balance balance, Ranking ranking) {
        if (balance.gain().low() <= 0 && balance.gain().value() < 2)
            return "The ranks have even amounts of work, and the average one works %s of the time."
                            .formatted(percent(balance.meanWork()))
                    + (balance.meanWork() < MOSTLY_WORKING
                            ? " The rest goes to messages, or to an imbalance that moves from rank to rank."
                            : "");
        List<Integer> busiest = balance.busiest();
        List<String> spans = Units.spans(busiest);
        String named = spans.stream().limit(SPANS_NAMED).collect(Collectors.joining(", "))
                + (spans.size() > SPANS_NAMED ? " and others, " + busiest.size() + " in all," : "");
        return (busiest.size() == 1 ? "Rank %s sets the pace: it works" : "Ranks %s set the pace: they work")
                        .formatted(named)
                + " %s of the time, and the average rank %s. With a perfect balance"
                        .formatted(percent(balance.mostWork()), percent(balance.meanWork()))
                + Outcome.sentence(ranking, balance.gain());
    }

    static String waiting(double work) {
        return "It waits for other ranks and their messages %s of the time.".formatted(percent(1 - work));
    }

    static String kernels(List<Stack.Setting> launches, Names names) {
        String all = launches.stream()
                .map(launch -> (launch.callee().isEmpty() ? "a kernel" : launch.callee()) + " launched at "
                        + names.brief(launch.wokeAt()))
                .distinct()
                .limit(CALLERS_NAMED)
                .collect(Collectors.joining(", "));
        return all.isEmpty() ? "" : "It waits for " + all + ".";
    }

    /** A task that awaits is on no thread's stack, so no sample can find it. */
    static String awaiting(LocationInfo line) {
        return line.file().endsWith(".py") && AWAITS.matcher(line.sourceText()).find()
                ? "This figure is for its computing alone. What it awaits counts for the line that runs the event loop."
                : "";
    }

    static String interpreterLock(double share) {
        return share < LIMITING_SHARE
                ? ""
                : (" The interpreter's lock is the limit: for %s of the running time, a thread held it while another"
                                + " waited. More threads will not help; processes, code that releases the lock, or a"
                                + " free-threaded Python would.")
                        .formatted(percent(share));
    }

    static String slack(Pace pace, Finding finding, Names names) {
        String role = finding.makeup().role();
        String setter = !pace.lock().isEmpty()
                ? "The code under " + names.lock(pace.lock())
                : pace.role().equals(role)
                        ? "Other code of " + thread(role)
                        : "The " + thread(pace.role()).substring("the ".length());
        double slack = pace.slack().getOrDefault(role, 0.0);
        return setter + " sets the pace."
                + (slack < NOTABLE_SHARE
                        ? ""
                        : " This thread has slack: it waits for others for " + percent(slack) + " of the time.");
    }

    private static String thread(String role) {
        return "the thread \"" + role + "\"";
    }

    public static String path(Lead lead) {
        List<String> path = lead.path();
        if (path.isEmpty()) return "";
        Stream<String> shown = path.size() <= CALLERS_NAMED
                ? path.stream()
                : Stream.of(
                                path.subList(0, CALLERS_NAMED / 2),
                                List.of("…"),
                                path.subList(path.size() - CALLERS_NAMED / 2, path.size()))
                        .flatMap(List::stream);
        // Packages and parameters would fill the screen.
        return "Reached through "
                + shown.map(name ->
                                name.replaceFirst("(?<=.)\\(.*", "").replaceFirst("^(?:[a-z0-9_]+\\.)+(?=[A-Z])", ""))
                        .collect(Collectors.joining(" > "))
                + ".";
    }

    public static String whatIf(WhatIf outcome, Ranking ranking, Names names) {
        String changes = outcome.changes().entrySet().stream()
                .map(change -> names.brief(change.getKey()) + " took " + change.getValue() + " % less time")
                .collect(Collectors.joining(" and "));
        Estimate gain = outcome.gain();
        if (gain == null)
            return "This profile cannot yet tell what would happen if " + changes + ". Profile for longer, without -s.";
        String answer = "If " + changes + Outcome.sentence(ranking, gain);
        Location limit = outcome.nextLimit();
        Location line = outcome.nextLine();
        if (limit == null || line == null) return answer;
        return answer + " The next limit would be "
                + (limit.kind() == Location.Kind.LOCK ? names.lock(limit.name()) : thread(limit.name()))
                + ", where " + names.brief(line) + " takes the most time.";
    }

    private static String percent(double share) {
        return Math.round(100 * share) + " %";
    }
}
