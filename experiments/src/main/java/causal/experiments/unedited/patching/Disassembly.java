package causal.experiments.unedited.patching;

import causal.experiments.code.elf.MachineCode;
import com.github.icedland.iced.x86.ConstantOffsets;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.dec.CodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Decodes a module's instructions. What lies outside its code decodes as an invalid one. */
final class Disassembly {
    private final MachineCode code;
    private final Decoder decoder;
    private ByteBuffer unread = ByteBuffer.allocate(0);

    Disassembly(MachineCode code) {
        this.code = code;
        decoder = new Decoder(64, new CodeReader() {
            @Override
            public int readByte() {
                return unread.hasRemaining() ? unread.get() & 0xff : -1;
            }
        });
    }

    Instruction at(long address) {
        unread = bytesFrom(address);
        decoder.setIP(address);
        return decoder.decode();
    }

    ConstantOffsets offsetsIn(Instruction instruction) {
        return decoder.getConstantOffsets(at(instruction.getIP()));
    }

    /** Zeros past the end of the section. */
    byte[] bytes(long address, int length) {
        byte[] bytes = new byte[length];
        ByteBuffer rest = bytesFrom(address);
        rest.get(bytes, 0, Math.min(length, rest.remaining()));
        return bytes;
    }

    /** By address. Decoding begins where a function does, and falls in step again at each, whatever lies between. */
    NavigableMap<Long, Instruction> between(long from, long to, MachineCode.Section section) {
        var listing = new TreeMap<Long, Instruction>();
        Long first = code.functions().floorKey(from);
        long address = first == null ? section.start() : Math.max(first, section.start());
        while (address < Math.min(to, section.end())) {
            Instruction instruction = at(address);
            Long nextFunction = code.functions().higherKey(address);
            long next = address + Math.max(1, instruction.getLength());
            if (nextFunction == null || next <= nextFunction) listing.put(address, instruction);
            address = nextFunction == null ? next : Math.min(next, nextFunction);
        }
        return listing;
    }

    private ByteBuffer bytesFrom(long address) {
        return code.codeAt(address)
                .map(section -> section.bytes().duplicate().position((int) (address - section.start())))
                .orElse(ByteBuffer.allocate(0));
    }
}
