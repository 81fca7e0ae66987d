package causal.analysis.views;

import causal.core.Location;
import causal.core.LocationInfo;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What to call a location: a line goes by the shortest end of its path that no other file shares. */
public final class Names {
    private static final Pattern LINE = Pattern.compile(":[0-9]+\\z");

    private final Map<Location, LocationInfo> details;
    private final Map<String, Integer> filesByEnding = new HashMap<>();

    /** The names are those of all locations and call sites that may be shown. */
    Names(Map<Location, LocationInfo> details, Collection<String> names) {
        this.details = details;
        Set<String> files = new HashSet<>();
        for (String name : names) {
            if (LINE.matcher(name).find()) files.add(fileOf(name));
        }
        for (String file : files) {
            for (int slash = file.indexOf('/'); slash >= 0; slash = file.indexOf('/', slash + 1)) {
                filesByEnding.merge(file.substring(slash + 1), 1, Integer::sum);
            }
            filesByEnding.merge(file, 1, Integer::sum);
        }
    }

    /** The name in full. A call site's differs from every location's, also after its last slash. */
    public static String full(Location location) {
        return location.name() + (location.isCallSite() ? " (from " + location.caller() + ")" : "");
    }

    public String brief(Location location) {
        return brief(location.name()) + (location.isCallSite() ? " (from " + brief(location.caller()) + ")" : "");
    }

    public String brief(String name) {
        if (!LINE.matcher(name).find()) return name;
        String file = fileOf(name);
        for (int slash = file.lastIndexOf('/'); slash >= 0; slash = file.lastIndexOf('/', slash - 1)) {
            if (filesByEnding.getOrDefault(file.substring(slash + 1), 1) == 1) return name.substring(slash + 1);
        }
        return name;
    }

    /** As in: the lock taken at queue.c:40. */
    String lock(String name) {
        return name.equals(Location.INTERPRETER_LOCK) ? "the interpreter's lock" : "the lock taken at " + brief(name);
    }

    /** What is recorded about the location, which may be nothing. */
    public LocationInfo details(Location location) {
        LocationInfo known = details.get(
                switch (location.kind()) {
                    case SUBTREE -> Location.function(location.name());
                    case LOCK -> Location.of(Location.Kind.LINE, location.name());
                    default -> location.fromAnyCaller();
                });
        return known != null ? known : new LocationInfo(location, "", 0, "", "", "");
    }

    /** The function around a line, or the line that declares a function; empty when unknown. */
    public String context(Location location) {
        LocationInfo info = details(location);
        if (location.kind() == Location.Kind.LINE || location.kind() == Location.Kind.LOCK)
            return info.function().isEmpty() ? "" : "in " + info.function();
        if (info.line() > 0) return "at " + brief(info.file() + ":" + info.line());
        return info.module().isEmpty()
                ? ""
                : "in " + info.module().substring(info.module().lastIndexOf('/') + 1);
    }

    private static String fileOf(String line) {
        return line.substring(0, line.lastIndexOf(':'));
    }
}
