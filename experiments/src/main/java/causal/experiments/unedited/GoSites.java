package causal.experiments.unedited;

import causal.experiments.code.go.FunctionTable;
import causal.experiments.unedited.GoCopies.Copy;
import causal.experiments.unedited.Sites.Site;
import causal.experiments.unedited.patching.GoListing;
import causal.experiments.unedited.patching.GoPatchPlanner;
import causal.experiments.unedited.patching.Unpatchable;
import causal.shim.Layout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The sites of places in one module's Go code.
 *
 * @param isExecutable whether the shim follows its goroutines
 */
record GoSites(FunctionTable table, GoPatchPlanner planner, boolean isExecutable, Consumer<String> notes) {
    private static final String IN_LIBRARY = "it is Go code in a shared library";

    /** Has only the places that are there. Those that cannot be counted have no site, and a note says why. */
    Map<Place, List<Site>> plan(List<Place> wanted) {
        var copies = new LinkedHashMap<Place, List<Copy>>();
        for (Place place : wanted) copies.put(place, new GoCopies(table, planner).of(place.text()));
        copies.values().removeIf(List::isEmpty);
        var planned = new LinkedHashMap<Place, List<Site>>();
        copies.forEach((place, own) -> {
            List<Long> otherEnds = copies.entrySet().stream()
                    .filter(other -> place.isOtherEndOf(other.getKey()))
                    .flatMap(other -> other.getValue().stream().map(Copy::address))
                    .toList();
            planned.put(place, sitesOf(place, own, otherEnds));
        });
        return planned;
    }

    private List<Site> sitesOf(Place place, List<Copy> copies, List<Long> otherEnds) {
        if (copies.stream().anyMatch(copy -> copy.isCalled() && copy.listing().startsInLoop())) {
            notes.accept(place + " is not counted: its first instruction is part of a loop."
                    + "\n  Name a function that calls it, or mark progress in the source.");
            return List.of();
        }
        if (place.kind() == Layout.PLACE_CALL) return timed(place, copies);
        return copies.stream()
                .limit(Layout.MAX_SITES + 1)
                .map(copy -> passed(place, copy, otherEnds))
                .toList();
    }

    private Site passed(Place place, Copy copy, List<Long> otherEnds) {
        try {
            if (!isExecutable) throw new Unpatchable(IN_LIBRARY);
            return new Site(
                    copy.address(), planner.forPassing(copy.listing(), copy.address(), place.point(), otherEnds), "");
        } catch (Unpatchable e) {
            return new Site(copy.address(), null, String.valueOf(e.getMessage()));
        }
    }

    /** No breakpoint can stand in here: it would watch one thread, and the goroutine may return on another. */
    private List<Site> timed(Place place, List<Copy> copies) {
        if (!copies.stream().allMatch(Copy::isCalled)) {
            notes.accept(place + " is inlined, and those copies have no return to time."
                    + "\n  Put //go:noinline before it, or name two lines: --latency FILE:LINE,FILE:LINE.");
        }
        var sites = new ArrayList<Site>();
        try {
            for (Copy copy : copies) {
                if (!copy.isCalled()) continue;
                GoListing listing = copy.listing();
                if (!isExecutable) throw new Unpatchable(IN_LIBRARY);
                if (listing.jumpsAway()) throw new Unpatchable("it ends by jumping to another function");
                sites.add(new Site(
                        copy.address(), planner.forPassing(listing, copy.address(), place.point(), List.of()), ""));
                for (long end : listing.returns())
                    sites.add(new Site(end, planner.forReturn(listing, end, place.point()), ""));
            }
            return sites;
        } catch (Unpatchable e) {
            notes.accept(place + " is not timed: it cannot be patched, since " + e.getMessage()
                    + ".\n  Name a function that calls it, or two lines: --latency FILE:LINE,FILE:LINE.");
            return List.of();
        }
    }
}
