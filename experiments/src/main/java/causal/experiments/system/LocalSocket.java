package causal.experiments.system;

import causal.core.NativeText;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;

/** A socket in the abstract namespace of unix(7), which Java lacks. Its name is in no folder, and goes with its owner. */
public final class LocalSocket implements AutoCloseable {
    private static final short AF_UNIX = 1;
    private static final int SOCK_STREAM = 1;
    private static final int SOCK_CLOEXEC = 0x80000;
    private static final int SOL_SOCKET = 1;
    private static final int SO_PEERCRED = 17;
    private static final int SHUT_RDWR = 2;
    private static final int BACKLOG = 128;
    private static final int EINTR = 4;

    private final int descriptor;
    private boolean isClosed;

    private LocalSocket(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Empty if the name is taken. */
    public static Optional<LocalSocket> listen(String name) {
        int socket = Calls.socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        byte[] address = addressOf(name);
        return kept(socket, Calls.bind(socket, address, address.length) == 0 && Calls.listen(socket, BACKLOG) == 0);
    }

    public static Optional<LocalSocket> connect(String name) {
        int socket = Calls.socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        byte[] address = addressOf(name);
        return kept(socket, Calls.connect(socket, address, address.length) == 0);
    }

    /** Empty once it has been {@link #shutDown}, and while descriptors are lacking. */
    public Optional<LocalSocket> accept() {
        int socket = Calls.accept4(descriptor, 0, 0, SOCK_CLOEXEC);
        return socket < 0 ? Optional.empty() : Optional.of(new LocalSocket(socket));
    }

    public boolean leadsToOwnUser() {
        int[] processUserGroup = {0, -1, -1};
        Calls.getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, processUserGroup, new int[] {3 * Integer.BYTES});
        return processUserGroup[1] == OwnUser.id();
    }

    public InputStream in() {
        return new InputStream() {
            @Override
            public int read() {
                byte[] one = new byte[1];
                return read(one, 0, 1) == 1 ? Byte.toUnsignedInt(one[0]) : -1;
            }

            @Override
            public int read(byte[] into, int at, int most) {
                byte[] room = new byte[most];
                int length;
                do {
                    length = (int) Calls.read(descriptor, room, most);
                } while (length < 0 && Libc.errno() == EINTR);
                if (length > 0) System.arraycopy(room, 0, into, at, length);
                return length > 0 ? length : -1;
            }
        };
    }

    public OutputStream out() {
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one});
            }

            @Override
            public void write(byte[] bytes, int at, int length) throws IOException {
                if (Calls.write(descriptor, Arrays.copyOfRange(bytes, at, at + length), length) != length)
                    throw new IOException(Libc.lastError());
            }
        };
    }

    /** Any thread may end it. That wakes those that wait on it, at either end. */
    public synchronized void shutDown() {
        if (!isClosed) Calls.shutdown(descriptor, SHUT_RDWR);
    }

    /** Only once no other thread reads or writes, since the descriptor may be used again at once. */
    @Override
    public synchronized void close() {
        if (!isClosed) Libc.close(descriptor);
        isClosed = true;
    }

    private static Optional<LocalSocket> kept(int socket, boolean isReady) {
        if (!isReady) Libc.close(socket);
        return isReady ? Optional.of(new LocalSocket(socket)) : Optional.empty();
    }

    private static byte[] addressOf(String name) {
        byte[] path = NativeText.bytes("\0" + name);
        return ByteBuffer.allocate(Short.BYTES + path.length)
                .order(ByteOrder.nativeOrder())
                .putShort(AF_UNIX)
                .put(path)
                .array();
    }

    private static final class Calls {
        static {
            Native.register(Calls.class, NativeLibrary.getInstance("libc.so.6"));
        }

        static native int socket(int family, int type, int protocol);

        static native int bind(int socket, byte[] address, int length);

        static native int listen(int socket, int backlog);

        static native int connect(int socket, byte[] address, int length);

        static native int accept4(int socket, long address, long length, int flags);

        static native int getsockopt(int socket, int level, int name, int[] value, int[] length);

        static native int shutdown(int socket, int how);

        static native long read(int socket, byte[] into, long bytes);

        static native long write(int socket, byte[] from, long bytes);
    }
}
