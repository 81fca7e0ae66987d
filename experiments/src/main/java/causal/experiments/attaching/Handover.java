package causal.experiments.attaching;

import causal.core.NativeText;
import causal.experiments.system.Libc;
import causal.experiments.system.ProcFiles;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Gives descriptors of ours to another process, which has them until this is closed. The numbers are those of x86-64. */
final class Handover implements AutoCloseable {
    private static final int CLOSE = 3;
    private static final int SENDMSG = 46;
    private static final int RECVMSG = 47;
    private static final int SOCKETPAIR = 53;
    private static final int OPENAT = 257;
    private static final int PIDFD_OPEN = 434;
    private static final int PIDFD_GETFD = 438;
    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int SOL_SOCKET = 1;
    private static final int SCM_RIGHTS = 1;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int MSG_CMSG_CLOEXEC = 0x40000000;
    private static final int O_RDWR = 2;
    private static final int O_CLOEXEC = 0x80000;
    private static final int AT_FDCWD = -100;
    private static final int CONTROL_LENGTH_AT = 40;
    private static final int CONTROL_AT = 64;
    private static final int DESCRIPTORS_AT = CONTROL_AT + 16;

    private final int pid;
    private final BorrowedThread thread;
    private final List<Integer> given = new ArrayList<>();

    Handover(int pid, BorrowedThread thread) {
        this.pid = pid;
        this.thread = thread;
    }

    /** Returns their numbers there. Only the first can be written to. */
    List<Integer> give(List<Integer> ours) {
        int before = given.size();
        if (!sendOverSocket(ours)) openThroughProc(ours);
        if (given.size() < before + ours.size()) throw failure("too many open files");
        return List.copyOf(given.subList(given.size() - ours.size(), given.size()));
    }

    /** This crosses namespaces and users, but needs pidfd_getfd, which containers seldom allow. */
    private boolean sendOverSocket(List<Integer> ours) {
        if (thread.systemCall(SOCKETPAIR, AF_UNIX, SOCK_DGRAM | O_CLOEXEC, 0, thread.scratch) != 0) return false;
        ByteBuffer ends = thread.space.memory().read(thread.scratch, 2 * Integer.BYTES);
        try {
            if (!send(ours, ends.getInt(0))) return false;
            byte[] message = message(thread.scratch, ours);
            if (thread.systemCall(RECVMSG, ends.getInt(4), thread.put(0, message), MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0)
                return false;
            ByteBuffer received = thread.space.memory().read(thread.scratch, message.length);
            long end = received.getLong(CONTROL_LENGTH_AT) == 0 ? 0 : CONTROL_AT + received.getLong(CONTROL_AT);
            for (int at = DESCRIPTORS_AT; at < end; at += Integer.BYTES) given.add(received.getInt(at));
            return true;
        } finally {
            thread.systemCall(CLOSE, ends.getInt(0));
            thread.systemCall(CLOSE, ends.getInt(4));
        }
    }

    private boolean send(List<Integer> ours, int theirEnd) {
        int process = (int) Libc.syscall(PIDFD_OPEN, pid, 0, 0);
        int socket = (int) Libc.syscall(PIDFD_GETFD, process, theirEnd, 0);
        try (var room = new Memory(DESCRIPTORS_AT + (long) Integer.BYTES * ours.size())) {
            room.write(0, message(Pointer.nativeValue(room), ours), 0, (int) room.size());
            return Libc.syscall(SENDMSG, socket, Pointer.nativeValue(room), 0) == 0;
        } finally {
            Libc.close(socket);
            Libc.close(process);
        }
    }

    /** A msghdr with no data, followed by its one cmsghdr. */
    private static byte[] message(long address, List<Integer> descriptors) {
        ByteBuffer message = ProcessMemory.buffer(DESCRIPTORS_AT + Integer.BYTES * descriptors.size());
        long length = (long) message.capacity() - CONTROL_AT;
        message.putLong(CONTROL_LENGTH_AT - Long.BYTES, address + CONTROL_AT).putLong(CONTROL_LENGTH_AT, length);
        message.position(CONTROL_AT).putLong(length).putInt(SOL_SOCKET).putInt(SCM_RIGHTS);
        descriptors.forEach(message::putInt);
        return ProcessMemory.bytesOf(message);
    }

    private void openThroughProc(List<Integer> ours) {
        if (!ProcFiles.sharesNamespace(pid, "pid")) throw failure("pidfd_getfd is refused");
        for (int descriptor : ours) {
            byte[] path = NativeText.bytes("/proc/" + ProcessHandle.current().pid() + "/fd/" + descriptor + "\0");
            int flags = O_CLOEXEC | (descriptor == ours.get(0) ? O_RDWR : Libc.O_RDONLY);
            int theirs = (int) thread.systemCall(OPENAT, AT_FDCWD, thread.put(0, path), flags);
            if (theirs < 0) throw failure(Libc.describe(thread.errno()));
            given.add(theirs);
        }
    }

    private static Refusal failure(String cause) {
        return new Refusal(
                "it could not be given the profiler's files (" + cause + ")",
                "It needs a few free descriptors. A process of another user or container also takes Linux 5.6 and the call pidfd_getfd.");
    }

    @Override
    public void close() {
        given.forEach(descriptor -> thread.systemCall(CLOSE, descriptor));
    }
}
