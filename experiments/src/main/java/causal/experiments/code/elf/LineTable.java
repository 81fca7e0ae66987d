package causal.experiments.code.elf;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The files and the rows of one unit. libdw keeps the rows sorted by address; they are read one at a time. */
final class LineTable {
    private final Scratch scratch;
    private final String buildFolder;
    private final Map<Long, String> pathByPointer = new HashMap<>();
    private final long files;
    private final long rows;
    private final int size;

    LineTable(Die unit) {
        scratch = unit.scratch();
        buildFolder = unit.text(Dw.AT_COMP_DIR);
        boolean present = unit.has(Dw.AT_STMT_LIST);
        if (present && Libdw.dwarf_getsrclines(unit.pointer(), scratch.first, scratch.second) != 0) {
            throw Unreadable.byLibdw();
        }
        rows = present ? scratch.longAt(scratch.first) : 0;
        size = present ? (int) scratch.longAt(scratch.second) : 0;
        boolean named = present && Libdw.dwarf_getsrcfiles(unit.pointer(), scratch.first, scratch.second) == 0;
        files = named ? scratch.longAt(scratch.first) : 0;
    }

    int size() {
        return size;
    }

    /** Empty if there is no such file. */
    String file(long index) {
        return index < 0 ? "" : path(Libdw.dwarf_filesrc(files, index, 0, 0));
    }

    Set<String> files() {
        Set<String> paths = new HashSet<>();
        for (long i = 0; Libdw.dwarf_filesrc(files, i, 0, 0) != 0; i++) paths.add(file(i));
        paths.remove("");
        return paths;
    }

    /** The index of the first row past the address. */
    int firstAfter(long address) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (Long.compareUnsigned(row(middle).address(), address) <= 0) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    Row row(int index) {
        return new Row(Libdw.dwarf_onesrcline(rows, index));
    }

    /** Where the code of a line starts, or where a stretch of code ends. */
    final class Row {
        private final long pointer;

        private Row(long pointer) {
            this.pointer = pointer;
        }

        long address() {
            Libdw.dwarf_lineaddr(pointer, scratch.first);
            return scratch.longAt(scratch.first);
        }

        String file() {
            return path(Libdw.dwarf_linesrc(pointer, 0, 0));
        }

        int number() {
            Libdw.dwarf_lineno(pointer, scratch.first);
            return scratch.intAt(scratch.first);
        }

        SourceLine line() {
            return new SourceLine(file(), number());
        }

        int column() {
            Libdw.dwarf_linecol(pointer, scratch.first);
            return scratch.intAt(scratch.first);
        }

        boolean endsCode() {
            Libdw.dwarf_lineendsequence(pointer, scratch.first);
            return scratch.byteAt(scratch.first) != 0;
        }

        boolean beginsStatement() {
            Libdw.dwarf_linebeginstatement(pointer, scratch.first);
            return scratch.byteAt(scratch.first) != 0;
        }
    }

    private String path(long pointer) {
        return pathByPointer.computeIfAbsent(pointer, name -> fullPath(Libdw.text(name)));
    }

    private String fullPath(String name) {
        if (name.isEmpty() || name.equals("???") || name.endsWith("<built-in>") || name.endsWith("<artificial>")) {
            return "";
        }
        // libdw has put the build folder before the files that lie in it, and a prefix map can make that relative.
        boolean whole = name.startsWith(buildFolder + "/");
        return (whole ? Path.of(name) : Path.of(buildFolder).resolve(name))
                .normalize()
                .toString();
    }
}
