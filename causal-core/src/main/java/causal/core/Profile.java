package causal.core;

import java.util.List;
import java.util.Map;

/**
 * The runs read from one or more files, oldest first.
 *
 * @param locations details of the locations that have any, never keyed by a call site
 * @param notes what reading found: records set aside, a file cut short, runs of another build left out
 */
public record Profile(List<Run> runs, Map<Location, LocationInfo> locations, List<String> notes) {
    public static final Profile EMPTY = new Profile(List.of(), Map.of(), List.of());

    public Profile {
        runs = List.copyOf(runs);
        locations = Map.copyOf(locations);
        notes = List.copyOf(notes);
    }
}
