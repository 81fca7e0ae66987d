package causal.analysis.verdicts;

import causal.analysis.estimation.Roles;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Stack;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts slices into the rows of a view. A slice is in one subtree for each of its functions, and else in one row at most. */
final class Rows {
    private Rows() {}

    static Map<Location, List<Slice>> of(List<Slice> slices, Location.Kind view, Map<Location, LocationInfo> details) {
        Map<Location, List<Slice>> rows = new LinkedHashMap<>();
        for (Slice slice : slices) {
            Stream<Location> homes = view == Location.Kind.LINE
                    ? Stream.of(slice.line)
                    : names(slice, view, details.get(slice.line))
                            .filter(name -> !name.isEmpty())
                            .map(name -> Location.of(view, name));
            homes.forEach(
                    row -> rows.computeIfAbsent(row, first -> new ArrayList<>()).add(slice));
        }
        if (view == Location.Kind.SUBTREE) rows.keySet().removeIf(row -> Roles.isStartup(row.name()));
        return rows;
    }

    private static Stream<String> names(Slice slice, Location.Kind view, @Nullable LocationInfo info) {
        Stack stack = slice.stack;
        String module =
                info == null ? "" : info.module().substring(info.module().lastIndexOf('/') + 1);
        return switch (view) {
            case FUNCTION -> Stream.ofNullable(stack.function()).map(Location::name);
            case SUBTREE -> slice.frames.stream().distinct();
            case FILE -> Stream.ofNullable(info).map(LocationInfo::file);
            case MODULE ->
                Stream.of(
                        stack.setting().library().isEmpty()
                                ? module
                                : stack.setting().library());
            case THREAD -> Stream.of(slice.lane.role());
            case PROCESS -> Stream.of(stack.setting().process());
            case LOCK -> Stream.of(slice.lane.lock());
            case LINE, RANK, CONTEXT -> Stream.empty();
        };
    }
}
