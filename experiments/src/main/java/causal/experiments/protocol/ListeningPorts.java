package causal.experiments.protocol;

import causal.experiments.system.ProcFiles;
import causal.shim.Layout;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells the shim on which ports a process was listening before the shim came, so that it knows their connections. */
public final class ListeningPorts {
    /** Columns of /proc/net/tcp. */
    private static final int LOCAL_ADDRESS = 1;

    private static final int STATE = 3;
    private static final int INODE = 9;
    private static final String LISTENING = "0A";

    private ListeningPorts() {}

    /** A Unix socket needs no mark, since its connections bear its name. */
    public static void mark(int pid, SharedMemory shared) {
        for (int port : of(pid)) {
            // The shim indexes by the port as a socket address holds it.
            short index = ByteBuffer.allocate(Short.BYTES)
                    .putShort(0, (short) port)
                    .order(ByteOrder.nativeOrder())
                    .getShort(0);
            shared.putBytes(Layout.SHARED_LISTENING_PORTS_AT + Short.toUnsignedInt(index), new byte[] {1});
        }
    }

    private static Set<Integer> of(int pid) {
        String folder = "/proc/" + pid;
        Set<String> open = Arrays.stream(Objects.requireNonNullElse(new File(folder + "/fd").list(), new String[0]))
                .map(descriptor -> ProcFiles.link(folder + "/fd/" + descriptor))
                .collect(Collectors.toSet());
        return Stream.of("tcp", "tcp6")
                .flatMap(table -> ProcFiles.read(folder + "/net/" + table).lines())
                .map(line -> line.strip().split(" +"))
                .filter(row -> row.length > INODE
                        && row[STATE].equals(LISTENING)
                        && open.contains("socket:[" + row[INODE] + "]"))
                .map(row -> Integer.parseInt(row[LOCAL_ADDRESS].substring(row[LOCAL_ADDRESS].indexOf(':') + 1), 16))
                .collect(Collectors.toSet());
    }
}
