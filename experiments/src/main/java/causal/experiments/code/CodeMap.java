package causal.experiments.code;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.experiments.code.elf.CodeBlock;
import causal.experiments.protocol.CodeTable;
import causal.experiments.protocol.Target;
import causal.shim.Layout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Says what code addresses mean, and tells the shim the same, a function at a time as samples reveal them. */
public final class CodeMap {
    private static final long ADDRESS_MASK = (1L << Layout.MODULE_SHIFT) - 1;
    private static final CodeBlock.Range UNKNOWN = new CodeBlock.Range(0, 0, List.of(), null, null, null);

    private final Modules modules;
    private final CodeTable table;
    private final TreeMap<Long, CodeBlock> blocks = new TreeMap<>();
    private final Map<Location, Integer> ids = new HashMap<>();
    private final Map<Integer, LocationInfo> described = new HashMap<>();
    private final Marks marks;
    private boolean full;

    public CodeMap(Modules modules, CodeTable table) {
        this.modules = modules;
        this.table = table;
        marks = new Marks(table);
    }

    public CodeBlock.Range rangeAt(long codeAddress) {
        long address = codeAddress & ADDRESS_MASK;
        Map.Entry<Long, CodeBlock> below = blocks.floorEntry(codeAddress);
        CodeBlock block = below != null && codeAddress - below.getKey() < length(below.getValue())
                ? below.getValue()
                : lookUp((int) (codeAddress >>> Layout.MODULE_SHIFT), address);
        if (block == null) return UNKNOWN;
        List<CodeBlock.Range> ranges = block.ranges();
        int low = 0;
        for (int high = ranges.size() - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            if (ranges.get(middle).start() <= address) low = middle;
            else high = middle - 1;
        }
        return ranges.get(low);
    }

    /** A location in the shim's numbers. Only a context has members. */
    public Target targetOf(Location location, Set<Location> members) {
        var ids = new BitSet();
        members.stream().mapToInt(this::idOf).filter(id -> id > 0).forEach(ids::set);
        return new Target(
                location.isWide() ? 0 : idOf(location.fromAnyCaller()),
                location.isCallSite() ? idOfPlace(location.caller()) : 0,
                location.kind() == Location.Kind.LOCK ? idOfPlace(location.name()) : 0,
                location.kind() == Location.Kind.SUBTREE ? marks.bitOf(location.name()) : 0,
                ids);
    }

    public @Nullable LocationInfo withId(int id) {
        return described.get(id);
    }

    /** The file name of the module that holds the address; empty if no file does. */
    public String moduleAt(long codeAddress) {
        return modules.fileName((int) (codeAddress >>> Layout.MODULE_SHIFT));
    }

    /** The number by which the shim knows a location, whether or not its code has been seen yet. */
    private int idOf(Location location) {
        Integer id = ids.get(location);
        if (id != null) return id;
        if (ids.size() == Layout.MAX_LOCATIONS - 1) return 0;
        ids.put(location, ids.size() + 1);
        return ids.size();
    }

    /** A call site, or the place that takes a lock, is a line, or a function where there are no lines. */
    private int idOfPlace(String name) {
        Location function = Location.function(name);
        return idOf(ids.containsKey(function) ? function : new Location(Location.Kind.LINE, name, ""));
    }

    /** Where the function around a known code address starts in a process; 0 if it is not native code. */
    public long entryIn(int pid, long codeAddress) {
        Long start = blocks.floorKey(codeAddress);
        return start == null ? 0 : modules.addressIn(pid, (int) (start >>> Layout.MODULE_SHIFT), start & ADDRESS_MASK);
    }

    /** What a stack counts for: its innermost frame in scope, and the next line in scope outward. */
    public record Attribution(
            @Nullable LocationInfo function,
            @Nullable LocationInfo line,
            @Nullable LocationInfo caller) {}

    /** The frames are innermost first. */
    public Attribution attribute(List<CodeBlock.Range> frames) {
        int[] ids = new int[5];
        for (CodeBlock.Range frame : frames) {
            if (frame.function() != null && !CodeTable.attribute(ids, rowOf(0, frame))) break;
        }
        return new Attribution(described.get(ids[0]), described.get(ids[1]), described.get(ids[2]));
    }

    public void publish() {
        table.publish();
    }

    /** Whether some code has been left out of the shim's table for want of room. */
    public boolean isFull() {
        return full;
    }

    private @Nullable CodeBlock lookUp(int moduleId, long address) {
        if (full || !modules.isPossible(moduleId)) return null;
        CodeBlock block = modules.blockAt(moduleId, address).orElse(null);
        // Code without a file, such as the vDSO, is out of scope a page at a time.
        if (block == null || address < block.start() || address - block.start() >= length(block)) {
            long start = block == null ? address & -4096 : address;
            block = new CodeBlock(start, block == null ? start + 4096 : start + 1, List.of(UNKNOWN));
        }
        long codeAddress = (long) moduleId << Layout.MODULE_SHIFT | block.start();
        full = !table.add(codeAddress, length(block), rowsOf(block));
        if (full) return null;
        blocks.put(codeAddress, block);
        block.ranges().forEach(range -> marks.addRow(range.frames()));
        return block;
    }

    private List<CodeTable.Row> rowsOf(CodeBlock block) {
        var rows = new ArrayList<CodeTable.Row>();
        for (CodeBlock.Range range : block.ranges()) {
            int offset = rows.isEmpty() ? 0 : (int) (range.start() - block.start());
            rows.add(rowOf(offset, range));
        }
        return rows;
    }

    private CodeTable.Row rowOf(int offset, CodeBlock.Range range) {
        return new CodeTable.Row(offset, id(range.function()), id(range.line()), id(range.inlinedAt()));
    }

    private int id(@Nullable LocationInfo info) {
        int id = info == null ? 0 : idOf(info.location());
        if (id != 0) described.putIfAbsent(id, info);
        return id;
    }

    private static int length(CodeBlock block) {
        long length = block.end() - block.start();
        return length < 0 || length > Integer.MAX_VALUE ? Integer.MAX_VALUE : (int) length;
    }
}
