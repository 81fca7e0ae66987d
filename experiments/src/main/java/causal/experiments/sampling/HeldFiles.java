package causal.experiments.sampling;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import causal.experiments.region.ModuleBell;
import causal.experiments.region.ModuleTable;
import causal.experiments.region.Region;
import causal.experiments.system.Libc;
import causal.experiments.system.ProcFiles;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each module's file open from the moment that it is loaded. Debug information is not mapped, and once a file is
 * deleted or replaced only root could reach it again. The loading process waits meanwhile, so a thread of its own does
 * this, and reads nothing.
 */
final class HeldFiles implements AutoCloseable {
    /** A descriptor that only names the file: opening cannot block or have an effect, whatever the path is. */
    private static final int O_PATH = 0x200000;

    private static final int O_CLOEXEC = 0x80000;
    private static final Pattern OWN_DESCRIPTORS = Pattern.compile("^(/proc/(thread-)?self|/dev)/fd/");
    private static final Pattern DESCRIPTOR_LIMIT = Pattern.compile("Max open files +(\\d{1,9}) ");

    private final ModuleTable table;
    private final @Nullable ModuleBell bell;
    private final Thread thread = new Thread(this::answerRings, "hold modules");
    private final int mostDescriptors = descriptorLimit() / 4;
    private final Map<Integer, Integer> descriptors = new HashMap<>();
    private final BitSet answered = new BitSet();
    private volatile boolean isClosed;

    HeldFiles(Region region) {
        table = new ModuleTable(region);
        bell = ModuleBell.of(region).orElse(null);
        thread.setDaemon(true);
        thread.start();
    }

    /** A path that opens the module's very file. */
    synchronized Optional<Path> fileOf(int id) {
        hold(id);
        return Optional.ofNullable(descriptors.get(id)).map(HeldFiles::pathOf);
    }

    private void answerRings() {
        while (bell != null) {
            int rings = bell.rings();
            if (isClosed) return;
            for (int id = 1, count = table.count(); id <= count; id++) hold(id);
            bell.awaitRing(rings);
        }
    }

    private synchronized void hold(int id) {
        ModuleTable.Entry entry = answered.get(id) ? null : table.get(id).orElse(null);
        if (entry == null || bell == null) return;
        answered.set(id);
        // One character stands for each byte.
        String path = new String(bell.pathOf(id), ISO_8859_1);
        String process = "/proc/" + entry.pid();
        String asLoaded = OWN_DESCRIPTORS.matcher(path).replaceFirst(process + "/fd/");
        for (String candidate : List.of(asLoaded, process + "/root" + path, process + "/exe")) {
            if (descriptors.size() >= mostDescriptors) break;
            int descriptor = Calls.open((candidate + "\0").getBytes(ISO_8859_1), O_PATH | O_CLOEXEC);
            if (descriptor < 0) continue;
            if (ProcFiles.inode(pathOf(descriptor)) == entry.inode()) {
                descriptors.put(id, descriptor);
                break;
            }
            Libc.close(descriptor);
        }
        bell.answer(id);
    }

    private static Path pathOf(int descriptor) {
        return Path.of("/proc/self/fd/" + descriptor);
    }

    private static int descriptorLimit() {
        Matcher limit = DESCRIPTOR_LIMIT.matcher(ProcFiles.read("/proc/self/limits"));
        return limit.find() ? Integer.parseInt(limit.group(1)) : Integer.MAX_VALUE;
    }

    @Override
    public void close() {
        if (bell == null || isClosed) return;
        isClosed = true;
        // More than once, since the program may write to the bell too.
        for (; thread.isAlive(); LockSupport.parkNanos(100_000)) bell.ring();
        bell.close();
        descriptors.values().forEach(Libc::close);
    }

    private static final class Calls {
        static {
            Native.register(Calls.class, NativeLibrary.getInstance("libc.so.6"));
        }

        static native int open(byte[] path, int flags);
    }
}
