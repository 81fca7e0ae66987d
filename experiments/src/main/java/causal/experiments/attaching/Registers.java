package causal.experiments.attaching;

import java.nio.ByteBuffer;
import java.util.Set;

/** A thread's general registers on x86-64, in the order of user_regs_struct. */
final class Registers {
    static final int R15 = 0;
    static final int R14 = 1;
    static final int R13 = 2;
    static final int R12 = 3;
    static final int RBP = 4;
    static final int RBX = 5;
    static final int R11 = 6;
    static final int R10 = 7;
    static final int R9 = 8;
    static final int R8 = 9;
    static final int RAX = 10;
    static final int RCX = 11;
    static final int RDX = 12;
    static final int RSI = 13;
    static final int RDI = 14;
    /** The number of the system call that the thread is in, or -1. */
    static final int CALL = 15;

    static final int RIP = 16;
    static final int CS = 17;
    static final int FLAGS = 18;
    static final int RSP = 19;
    static final int SS = 20;
    static final int THREAD_POINTER = 21;
    static final int BYTES = 27 * Long.BYTES;

    private static final long EINTR = -4;
    /** The kernel restarts the call, or gives EINTR if a handler of the program's runs. */
    private static final long ERESTARTNOHAND = -514;

    private static final long ERESTART_RESTARTBLOCK = -516;
    private static final Set<Long> RESTARTS = Set.of(-512L, -513L, ERESTARTNOHAND, ERESTART_RESTARTBLOCK);
    /** close and connect have had their effect even when they are interrupted. */
    private static final Set<Long> NOT_TO_BE_REPEATED = Set.of(3L, 42L);

    private final ByteBuffer words;

    Registers(ByteBuffer words) {
        this.words = words;
    }

    long get(int register) {
        return words.getLong(register * Long.BYTES);
    }

    Registers with(int register, long value) {
        return new Registers(ProcessMemory.buffer(BYTES).put(0, bytes()).putLong(register * Long.BYTES, value));
    }

    byte[] bytes() {
        return ProcessMemory.bytesOf(words);
    }

    /** Whether the stop has broken into a system call that waits. */
    boolean isInWait() {
        return get(CALL) >= 0 && RESTARTS.contains(get(RAX));
    }

    /** Linux fails some calls, such as epoll_wait, merely because the thread has stopped. The program must not see that. */
    Registers withoutInterruption() {
        boolean wasCutShort = get(CALL) >= 0 && get(RAX) == EINTR && !NOT_TO_BE_REPEATED.contains(get(CALL));
        return wasCutShort ? with(RAX, ERESTARTNOHAND) : this;
    }

    /** For where the kernel will not restart the call: about to make it again. */
    Registers rewound() {
        int instructionBytes = 2;
        return isInWait() ? with(RAX, get(CALL)).with(RIP, get(RIP) - instructionBytes) : this;
    }
}
