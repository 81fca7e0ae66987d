package causal.experiments.attaching;

import causal.shim.Layout;
import java.util.HexFormat;

/**
 * Calls functions on a stopped thread of another process. The thread's own state lies in a signal frame on its stack, and
 * each call ends in a return from that signal. We step in just before, so a driver that is killed at any moment leaves a
 * thread that finds its own way back.
 */
final class BorrowedThread implements AutoCloseable {
    /** call *%rbx; mov %rax, %rdi; getpid, at whose end we step in; mov %r13d, (%r12), which restores errno; rt_sigreturn. */
    private static final byte[] CALLER =
            HexFormat.of().parseHex("ffd3" + "4889c7" + "b8270000000f05" + "45892c24" + "b80f0000000f05");

    private static final int STEPPING_IN_AT = 12;
    private static final int[] ARGUMENTS = {
        Registers.RDI, Registers.RSI, Registers.RDX, Registers.RCX, Registers.R8, Registers.R9
    };
    private static final int RED_ZONE_BYTES = 128;
    private static final int SCRATCH_BYTES = 1024;
    private static final long DIRECTION_FLAG = 1 << 10;
    private static final long NOT_YET_MADE = -38;

    final AddressSpace space;
    /** Room for the arguments of calls. */
    final long scratch;

    private final Tracee tracee;
    private final Registers own;
    private final byte[] ownVectors;
    private final long caller;
    private final long frame;
    private final long systemCall;
    private final long ownMask;
    private long errnoAddress;
    private int ownErrno;
    private boolean isInCall;

    BorrowedThread(Tracee tracee, AddressSpace space) {
        this.tracee = tracee;
        this.space = space;
        own = tracee.registers();
        ownVectors = tracee.vectorRegisters();
        systemCall = inGlibc("syscall");
        long errnoLocation = inGlibc("__errno_location");
        caller = space.spareCode(CALLER.length).orElseThrow(Refusal::ofAnotherKind);
        scratch = (own.get(Registers.RSP) - RED_ZONE_BYTES - SCRATCH_BYTES) & -SignalFrame.ALIGNMENT;
        frame = (scratch - SignalFrame.bytes(ownVectors)) & -SignalFrame.ALIGNMENT;
        space.memory().write(frame, SignalFrame.at(frame, own.rewound(), ownVectors, tracee.signalMask()));
        space.memory().write(caller, CALLER);
        tracee.dropSamples();
        errnoAddress = scratch;
        // The first call waits for nothing, and also ends a mask that was only for the wait, as ppoll's is.
        errnoAddress = call(errnoLocation);
        ownErrno = space.memory().intAt(errnoAddress);
        ownMask = tracee.signalMask();
        space.memory()
                .write(
                        frame + SignalFrame.MASK_AT,
                        ProcessMemory.buffer(Long.BYTES).putLong(ownMask).array());
        tracee.setSignalMask(~(1L << (Layout.SAMPLE_SIGNAL - 1)));
    }

    private long inGlibc(String name) {
        return space.inGlibc(name).orElseThrow(Refusal::ofAnotherKind);
    }

    long call(long function, long... arguments) {
        Registers start = own.with(Registers.RIP, caller)
                .with(Registers.RBX, function)
                .with(Registers.R12, errnoAddress)
                .with(Registers.R13, ownErrno)
                .with(Registers.RSP, frame)
                .with(Registers.CALL, -1)
                .with(Registers.RAX, 0)
                .with(Registers.FLAGS, own.get(Registers.FLAGS) & ~DIRECTION_FLAG);
        for (int i = 0; i < arguments.length; i++) start = start.with(ARGUMENTS[i], arguments[i]);
        tracee.setRegisters(start);
        for (isInCall = true; ; ) {
            tracee.runToSystemCall();
            Registers now = tracee.registers();
            if (now.get(Registers.RIP) != caller + STEPPING_IN_AT || now.get(Registers.RAX) == NOT_YET_MADE) continue;
            isInCall = false;
            return now.get(Registers.RDI);
        }
    }

    /** The call's number comes first. It returns -1 on failure, with the cause in {@link #errno}. */
    long systemCall(long... words) {
        return call(systemCall, words);
    }

    int errno() {
        return space.memory().intAt(errnoAddress);
    }

    /** Returns where the bytes now are, at this offset of the scratch room. */
    long put(int offset, byte[] bytes) {
        space.memory().write(scratch + offset, bytes);
        return scratch + offset;
    }

    /** Unlike the return from the signal, this keeps the time that is left of a wait. */
    @Override
    public void close() {
        if (isInCall) return;
        space.memory()
                .write(
                        errnoAddress,
                        ProcessMemory.buffer(Integer.BYTES).putInt(ownErrno).array());
        tracee.runToSignals();
        tracee.setVectorRegisters(ownVectors);
        tracee.setSignalMask(ownMask);
        tracee.setRegisters(own);
    }
}
