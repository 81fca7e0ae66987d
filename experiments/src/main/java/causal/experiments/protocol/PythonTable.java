package causal.experiments.protocol;

import causal.shim.Layout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the shim has found in the program's Python interpreters, as runtimes/python/layout.h lays it out. */
public final class PythonTable {
    private static final int AT = Layout.SHARED_FRAME_SOURCE_MEMORY_AT + Layout.PYTHON_MEMORY_AT;
    private static final int TEXT_AT = AT + Layout.PYTHON_TEXT_AT;

    /**
     * A code object. Its texts are code points, since a file's name may hold bytes that are no characters.
     *
     * @param name with the classes and functions around it from 3.11 on
     * @param table its line table, in the format of its version
     */
    public record Code(int minorVersion, int firstLine, String name, String file, ByteBuffer table) {}

    private final SharedMemory shared;

    public PythonTable(SharedMemory shared) {
        this.shared = shared;
    }

    public boolean hasInterpreter() {
        return shared.getLong(AT + Layout.PYTHON_PROCESS_COUNT_AT) != 0;
    }

    public boolean isInterpreter(int moduleId) {
        return moduleId < Layout.MAX_MODULES
                && shared.getBytes(AT + Layout.PYTHON_IS_INTERPRETER_AT + moduleId, 1)[0] != 0;
    }

    /** Of an interpreter whose frames the shim cannot read; else empty. */
    public String unknownVersion() {
        return shared.getText(AT + Layout.PYTHON_UNKNOWN_VERSION_AT, Layout.PYTHON_VERSION_BYTES);
    }

    public boolean isFull() {
        return shared.getLong(AT + Layout.PYTHON_DROPPED_CODES_AT) != 0;
    }

    /** The words of the first processes' command lines. */
    public List<List<String>> commands() {
        var commands = new ArrayList<List<String>>();
        for (int i = 0; i < Layout.MAX_PYTHON_COMMANDS; i++) {
            int offset = offsetAt(Layout.PYTHON_COMMANDS_AT, i);
            if (offset < 0) continue;
            commands.add(shared.getText(TEXT_AT + offset, Layout.PYTHON_TEXT_BYTES - offset)
                    .lines()
                    .toList());
        }
        return commands;
    }

    /** Empty until it has been copied, and if the copy has been scribbled on. */
    public Optional<Code> code(long number) {
        int offset = number < Layout.MAX_PYTHON_CODES ? offsetAt(Layout.PYTHON_CODES_AT, (int) number) : -1;
        if (offset < 0) return Optional.empty();
        int at = TEXT_AT + offset;
        long nameBytes = Integer.toUnsignedLong(shared.getInt(at + Layout.PYTHON_CODE_NAME_BYTES_AT));
        long fileBytes = Integer.toUnsignedLong(shared.getInt(at + Layout.PYTHON_CODE_FILE_BYTES_AT));
        long bytes =
                nameBytes + fileBytes + Integer.toUnsignedLong(shared.getInt(at + Layout.PYTHON_CODE_TABLE_BYTES_AT));
        if (offset + Layout.PYTHON_CODE_BYTES + bytes > Layout.PYTHON_TEXT_BYTES) return Optional.empty();
        ByteBuffer texts = ByteBuffer.wrap(shared.getBytes(at + Layout.PYTHON_CODE_BYTES, (int) bytes));
        return Optional.of(new Code(
                shared.getInt(at + Layout.PYTHON_CODE_MINOR_VERSION_AT),
                shared.getInt(at + Layout.PYTHON_CODE_FIRST_LINE_AT),
                text(texts.slice(0, (int) nameBytes), shared.getInt(at + Layout.PYTHON_CODE_NAME_WIDTH_AT)),
                text(
                        texts.slice((int) nameBytes, (int) fileBytes),
                        shared.getInt(at + Layout.PYTHON_CODE_FILE_WIDTH_AT)),
                texts.position((int) (nameBytes + fileBytes)).slice()));
    }

    private int offsetAt(int listAt, int index) {
        int offset = shared.getInt(AT + listAt + index * Integer.BYTES) - 1;
        return offset <= Layout.PYTHON_TEXT_BYTES - Layout.PYTHON_CODE_BYTES ? offset : -1;
    }

    private static String text(ByteBuffer characters, int width) {
        characters.order(ByteOrder.nativeOrder());
        var text = new StringBuilder();
        while (characters.remaining() >= Math.max(1, width)) {
            int next =
                    switch (width) {
                        case Integer.BYTES -> characters.getInt();
                        case Character.BYTES -> characters.getChar();
                        default -> Byte.toUnsignedInt(characters.get());
                    };
            if (Character.isValidCodePoint(next)) text.appendCodePoint(next);
        }
        return text.toString();
    }
}
