package causal.experiments.code.elf;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Native memory for the arguments and results of one call at a time. Its fields are addresses. */
final class Scratch {
    private final ByteBuffer bytes = ByteBuffer.allocateDirect(128).order(ByteOrder.nativeOrder());

    final long die = Pointer.nativeValue(Native.getDirectBufferPointer(bytes));
    final long resultDie = die + 32;
    final long attribute = die + 64;
    final long first = die + 96;
    final long second = die + 104;
    final long third = die + 112;

    long longAt(long address) {
        return bytes.getLong((int) (address - die));
    }

    int intAt(long address) {
        return bytes.getInt((int) (address - die));
    }

    byte byteAt(long address) {
        return bytes.get((int) (address - die));
    }

    void put(long address, long value) {
        bytes.putLong((int) (address - die), value);
    }
}
