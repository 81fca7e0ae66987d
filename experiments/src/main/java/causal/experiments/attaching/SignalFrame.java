package causal.experiments.attaching;

import static causal.experiments.attaching.Registers.CS;
import static causal.experiments.attaching.Registers.FLAGS;
import static causal.experiments.attaching.Registers.R10;
import static causal.experiments.attaching.Registers.R11;
import static causal.experiments.attaching.Registers.R12;
import static causal.experiments.attaching.Registers.R13;
import static causal.experiments.attaching.Registers.R14;
import static causal.experiments.attaching.Registers.R15;
import static causal.experiments.attaching.Registers.R8;
import static causal.experiments.attaching.Registers.R9;
import static causal.experiments.attaching.Registers.RAX;
import static causal.experiments.attaching.Registers.RBP;
import static causal.experiments.attaching.Registers.RBX;
import static causal.experiments.attaching.Registers.RCX;
import static causal.experiments.attaching.Registers.RDI;
import static causal.experiments.attaching.Registers.RDX;
import static causal.experiments.attaching.Registers.RIP;
import static causal.experiments.attaching.Registers.RSI;
import static causal.experiments.attaching.Registers.RSP;
import static causal.experiments.attaching.Registers.SS;

import java.nio.ByteBuffer;

/** A thread's whole state in the form that rt_sigreturn(2) restores on x86-64: a ucontext, then the vector registers. */
final class SignalFrame {
    static final int MASK_AT = 296;
    static final int ALIGNMENT = 64;

    private static final int[] ORDER = {
        R8, R9, R10, R11, R12, R13, R14, R15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP, FLAGS
    };
    private static final int STACK_FLAGS_AT = 24;
    private static final int REGISTERS_AT = 40;
    private static final int VECTOR_POINTER_AT = 224;
    private static final int VECTORS_AT = 512;
    private static final long HAS_XSTATE_AND_SS = 3;
    /** The kernel ignores a signal stack that it cannot set, and so the thread keeps the one that it has. */
    private static final int INVALID_STACK_FLAGS = 0x7f0;

    private static final int SOFTWARE_BYTES_AT = 464;
    private static final int FEATURES_IN_USE_AT = 512;
    private static final int FIRST_MAGIC = 0x46505853;
    private static final int SECOND_MAGIC = 0x46505845;
    /** ptrace gives room for the AMX tiles, but a frame may have that only in a thread that uses them. */
    private static final long TILES = 1 << 18;

    private static final int BYTES_BEFORE_TILES = 2816;

    private SignalFrame() {}

    static int bytes(byte[] vectors) {
        return VECTORS_AT + vectors.length + Integer.BYTES;
    }

    static byte[] at(long address, Registers registers, byte[] vectors, long signalMask) {
        ByteBuffer frame = ProcessMemory.buffer(bytes(vectors));
        frame.putLong(0, HAS_XSTATE_AND_SS)
                .putInt(STACK_FLAGS_AT, INVALID_STACK_FLAGS)
                .position(REGISTERS_AT);
        for (int register : ORDER) frame.putLong(registers.get(register));
        frame.putLong(registers.get(CS) | registers.get(SS) << 48);
        frame.putLong(VECTOR_POINTER_AT, address + VECTORS_AT)
                .putLong(MASK_AT, signalMask)
                .put(VECTORS_AT, vectors);
        boolean usesTiles = (frame.getLong(VECTORS_AT + FEATURES_IN_USE_AT) & TILES) != 0;
        int size = usesTiles ? vectors.length : Math.min(vectors.length, BYTES_BEFORE_TILES);
        long features = frame.getLong(VECTORS_AT + SOFTWARE_BYTES_AT) & (usesTiles ? -1 : ~TILES);
        frame.position(VECTORS_AT + SOFTWARE_BYTES_AT);
        frame.putInt(FIRST_MAGIC).putInt(size + Integer.BYTES).putLong(features).putInt(size);
        return ProcessMemory.bytesOf(frame.putInt(VECTORS_AT + size, SECOND_MAGIC));
    }
}
