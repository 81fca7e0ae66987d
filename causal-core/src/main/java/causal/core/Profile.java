package causal.core;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The runs read from one or more files, oldest first.
 *
 * @param locations details of the locations that have any, never keyed by a call site
 * @param notes what reading found: records set aside, a file cut short, runs of another build left out
 * @param automaticPoints the progress points that the profiler added by itself
 * @param ranks the MPI ranks that run a location, in rising order; empty for a program without MPI
 */
public record Profile(
        List<Run> runs,
        Map<Location, LocationInfo> locations,
        List<String> notes,
        Set<String> automaticPoints,
        Map<Location, List<Integer>> ranks) {
    public static final Profile EMPTY = new Profile(List.of(), Map.of(), List.of());

    public Profile {
        runs = List.copyOf(runs);
        locations = Map.copyOf(locations);
        notes = List.copyOf(notes);
        automaticPoints = Set.copyOf(automaticPoints);
        ranks = Map.copyOf(ranks);
    }

    public Profile(List<Run> runs, Map<Location, LocationInfo> locations, List<String> notes) {
        this(runs, locations, notes, Set.of(), Map.of());
    }

    public Profile withRuns(List<Run> kept) {
        return new Profile(kept, locations, notes, automaticPoints, ranks);
    }

    public Profile withNote(String note) {
        List<String> all = Stream.concat(notes.stream(), Stream.of(note)).toList();
        return new Profile(runs, locations, all, automaticPoints, ranks);
    }
}
