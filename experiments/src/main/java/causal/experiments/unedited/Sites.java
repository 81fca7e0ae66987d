package causal.experiments.unedited;

import causal.experiments.code.elf.MachineCode;
import causal.experiments.code.elf.NativeModule;
import causal.experiments.protocol.ModuleTable;
import causal.experiments.protocol.Patch;
import causal.experiments.protocol.PlaceTable;
import causal.experiments.unedited.patching.Claims;
import causal.experiments.unedited.patching.GoPatchPlanner;
import causal.experiments.unedited.patching.PatchPlanner;
import causal.experiments.unedited.patching.Unpatchable;
import causal.shim.Layout;
import com.sun.jna.Platform;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the copies of places in modules, and has each patched if that is safe, or else watched by a breakpoint. */
final class Sites {
    /** What x86-64 has for each thread. */
    private static final int HARDWARE_BREAKPOINTS = 4;

    /** @param obstacle why there is no patch */
    record Site(long address, @Nullable Patch patch, String obstacle) {}

    private final PlaceTable table;
    private final List<Place> places;
    private final Consumer<String> notes;
    private final Set<Place> found = new HashSet<>();
    private final Map<Place, String> obstacles = new HashMap<>();
    private final Map<Integer, Claims> claims = new HashMap<>();
    private final Map<Integer, Integer> usedByExecutable = new HashMap<>();
    private int usedInLibraries;

    /** {@code places} are those in the table, in its order. */
    Sites(PlaceTable table, List<Place> places, Consumer<String> notes) {
        this.table = table;
        this.places = places;
        this.notes = notes;
    }

    boolean isFound(Place place) {
        return found.contains(place);
    }

    /** Why some copy of it has no patch. */
    Optional<String> obstacleTo(Place place) {
        return Optional.ofNullable(obstacles.get(place));
    }

    void search(List<Place> wanted, int id, ModuleTable.Entry entry, NativeModule module) {
        Map<Place, List<Site>> inGo = Platform.isARM() || wanted.isEmpty()
                ? Map.of()
                : module.withGo((functions, code) -> {
                            var planner = new GoPatchPlanner(code, claims.computeIfAbsent(id, key -> new Claims()));
                            return new GoSites(functions, planner, entry.executable(), notes).plan(wanted);
                        })
                        .orElse(Map.of());
        found.addAll(inGo.keySet());
        inGo.forEach((place, sites) -> publish(place, sites, id, entry));
        searchNativeCode(
                wanted.stream().filter(place -> !inGo.containsKey(place)).toList(), id, entry, module);
    }

    private void searchNativeCode(List<Place> wanted, int id, ModuleTable.Entry entry, NativeModule module) {
        var copies = new LinkedHashMap<Place, List<Long>>();
        Iterator<List<Long>> entries =
                module.entriesOfEach(wanted.stream().map(Place::text).toList()).iterator();
        for (Place place : wanted) copies.put(place, countable(place, entries.next(), module));
        copies.values().removeIf(List::isEmpty);
        if (copies.isEmpty()) return;
        Map<Place, List<Site>> planned = Platform.isARM()
                ? unpatched(copies, "only x86-64 code is patched")
                : module.withMachineCode(code -> plan(copies, code, id))
                        .orElseGet(() -> unpatched(copies, "its file cannot be read"));
        planned.forEach((place, sites) -> publish(place, sites, id, entry));
    }

    private List<Long> countable(Place place, List<Long> all, NativeModule module) {
        if (all.isEmpty()) return all;
        found.add(place);
        if (place.isTimed() && Platform.isARM()) {
            notes.accept(place + " cannot be timed: on this processor, breakpoints can only count."
                    + "\n  Use --progress, or ROCPROFSYS_CAUSAL_BEGIN and ROCPROFSYS_CAUSAL_END in the source.");
            return List.of();
        }
        if (place.kind() != Layout.PLACE_CALL) return all;
        List<Long> called = all.stream()
                .filter(address -> module.blockAt(address).start() == address)
                .toList();
        if (called.size() < all.size()) {
            notes.accept(place + " is inlined, and those copies have no return to time."
                    + "\n  Name a function that is not inlined, or two lines: --latency FILE:LINE,FILE:LINE.");
        }
        return called;
    }

    private Map<Place, List<Site>> plan(Map<Place, List<Long>> copies, MachineCode code, int id) {
        var planner = new PatchPlanner(code, claims.computeIfAbsent(id, key -> new Claims()));
        var planned = new LinkedHashMap<Place, List<Site>>();
        copies.forEach((place, addresses) -> {
            List<Long> otherEnds = copies.entrySet().stream()
                    .filter(other -> place.isOtherEndOf(other.getKey()))
                    .flatMap(other -> other.getValue().stream())
                    .toList();
            planned.put(
                    place,
                    addresses.stream()
                            .limit(Layout.MAX_SITES + 1)
                            .map(address -> plan(place, address, otherEnds, planner))
                            .toList());
        });
        return planned;
    }

    private static Site plan(Place place, long address, List<Long> otherEnds, PatchPlanner planner) {
        try {
            Patch patch = place.kind() == Layout.PLACE_CALL
                    ? planner.forTiming(address, place.point())
                    : planner.forPassing(address, place.point(), otherEnds);
            return new Site(address, patch, "");
        } catch (Unpatchable e) {
            return new Site(address, null, String.valueOf(e.getMessage()));
        }
    }

    private static Map<Place, List<Site>> unpatched(Map<Place, List<Long>> copies, String obstacle) {
        var planned = new LinkedHashMap<Place, List<Site>>();
        copies.forEach((place, addresses) -> planned.put(
                place,
                addresses.stream().map(at -> new Site(at, null, obstacle)).toList()));
        return planned;
    }

    private void publish(Place place, List<Site> sites, int id, ModuleTable.Entry entry) {
        if (sites.size() > table.roomForSites()) {
            notes.accept(("%s is not counted in %s: the places have more than %d copies in all."
                            + "\n  Name fewer places, or a function that is not inlined.")
                    .formatted(place, entry.path(), Layout.MAX_SITES));
            return;
        }
        List<Site> watched = sites.stream().filter(site -> site.patch() == null).toList();
        if (!watched.isEmpty() && !reserveBreakpoints(place, watched, id, entry)) return;
        for (Site site : sites) table.addSite(places.indexOf(place), id, site.address(), site.patch());
    }

    private boolean reserveBreakpoints(Place place, List<Site> watched, int id, ModuleTable.Entry entry) {
        String obstacle = watched.get(0).obstacle();
        int needed = watched.size() + (place.kind() == Layout.PLACE_CALL ? 1 : 0);
        // One process has one executable, but may have all the libraries.
        int inExecutable = entry.executable()
                ? usedByExecutable.getOrDefault(id, 0)
                : usedByExecutable.values().stream().reduce(0, Math::max);
        int left = HARDWARE_BREAKPOINTS - usedInLibraries - inExecutable;
        if (needed > left) {
            notes.accept(("%s is not counted in %s: it cannot be patched, since %s. It needs %d of the processor's %d"
                            + " breakpoints, and %d are left."
                            + "\n  Name fewer places, or a function that is not inlined or overloaded.")
                    .formatted(place, entry.path(), obstacle, needed, HARDWARE_BREAKPOINTS, left));
            return false;
        }
        if (entry.executable()) usedByExecutable.merge(id, needed, Integer::sum);
        else usedInLibraries += needed;
        obstacles.putIfAbsent(place, obstacle);
        return true;
    }
}
