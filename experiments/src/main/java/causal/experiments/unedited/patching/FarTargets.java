package causal.experiments.unedited.patching;

import causal.experiments.code.elf.MachineCode;
import causal.experiments.code.elf.MachineCode.Section;
import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * The addresses that anything in a module may lead to, other than a short branch: functions, long branches, jump tables
 * and pointers to code. It looks for their bytes at every offset, without decoding, so it errs towards too many.
 *
 * <p>Landing pads are left out. Nothing runs into one from the code before it, and none is padding.
 */
final class FarTargets {
    private final MachineCode code;
    private final long lowest;
    private final long highest;
    private final BitSet targets = new BitSet();
    private final BitSet takenAddresses = new BitSet();

    FarTargets(MachineCode code) {
        this.code = code;
        lowest = code.sections().stream().mapToLong(Section::start).min().orElse(0);
        long end = code.sections().stream().mapToLong(Section::end).max().orElse(0);
        highest = Math.min(end, lowest + Integer.MAX_VALUE);
        code.functions().keySet().forEach(start -> mark(targets, start));
        code.symbolStarts().forEach(start -> mark(targets, start));
        for (Section section : code.sections()) {
            if (section.isCode()) scanCode(section);
            else if (!section.name().equals(".dynsym")) scanPointers(section);
        }
        takenAddresses.stream().forEach(this::scanJumpTable);
        targets.or(takenAddresses);
    }

    boolean contains(long address) {
        return address < lowest || address >= highest || targets.get((int) (address - lowest));
    }

    private void mark(BitSet set, long address) {
        if (address >= lowest && address < highest) set.set((int) (address - lowest));
    }

    private void scanCode(Section section) {
        ByteBuffer bytes = section.bytes();
        int lastThree = 0;
        for (int at = 0; at <= bytes.limit() - 4; lastThree = lastThree << 8 | (bytes.get(at++) & 0xff)) {
            boolean isCallOrJump = (lastThree & 0xfe) == 0xe8;
            boolean isConditional = (lastThree & 0xfff0) == 0x0f80 || (lastThree & 0xffff) == 0xc7f8; // or xbegin
            boolean isLea = (lastThree & 0xfbffc7) == 0x488d05;
            if (isCallOrJump || isConditional || isLea)
                mark(isLea ? takenAddresses : targets, section.start() + at + 4 + bytes.getInt(at));
        }
    }

    /** Among them the addends of relocations. */
    private void scanPointers(Section section) {
        ByteBuffer bytes = section.bytes();
        for (int at = (int) (-section.start() & 7); at <= bytes.limit() - 8; at += 8) mark(targets, bytes.getLong(at));
    }

    /** Its entries count from its start. It ends with the first that leads to no code, or where the next object starts. */
    private void scanJumpTable(int index) {
        long table = lowest + index;
        Section section = code.sectionAt(table).orElse(null);
        int next = takenAddresses.nextSetBit(index + 1);
        long end = next < 0 ? highest : lowest + next;
        for (long at = table; section != null && at < end && section.holds(at, 4); at += 4) {
            long target = table + section.intAt(at);
            if (section.isCode() || code.codeAt(target).isEmpty()) return;
            mark(targets, target);
        }
    }
}
