package causal.experiments.code;

import causal.experiments.protocol.ModuleTable;
import causal.experiments.system.Libc;
import causal.experiments.system.Mapping;
import causal.experiments.system.ProcFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps each module's file open from the moment that it is loaded. Debug information is not mapped, and once a file is
 * deleted or replaced only root could reach it again. The loading process waits meanwhile, so a thread of its own does
 * this, and reads nothing.
 */
final class HeldFiles implements AutoCloseable {
    /** A descriptor that only names the file: opening cannot block or have an effect, whatever the path is. */
    private static final int O_PATH = 0x200000;

    /** Stands for a file that has been replaced since it was loaded: the new one describes other code. */
    static final Path GONE = Path.of("/proc/self/replaced");

    private static final int O_CLOEXEC = 0x80000;
    private static final Pattern OWN_DESCRIPTORS = Pattern.compile("^(/proc/(thread-)?self|/dev)/fd/");
    private static final Pattern DESCRIPTOR_LIMIT = Pattern.compile("Max open files +(\\d{1,9}) ");

    private final ModuleTable table;
    private final Thread thread = new Thread(this::answerRings, "hold modules");
    private final int mostDescriptors = descriptorLimit() / 4;
    private final Map<Integer, Integer> descriptors = new HashMap<>();
    private final BitSet answered = new BitSet();
    private final BitSet replaced = new BitSet();
    private volatile boolean isClosed;

    HeldFiles(ModuleTable table) {
        this.table = table;
        table.answerRings(true);
        thread.setDaemon(true);
        thread.start();
    }

    /** A path that opens the module's very file. */
    synchronized Optional<Path> fileOf(int id) {
        hold(id);
        Optional<Path> file = Optional.ofNullable(descriptors.get(id)).map(HeldFiles::pathOf);
        return file.isEmpty() && replaced.get(id) ? Optional.of(GONE) : file;
    }

    private void answerRings() {
        for (int rings = table.rings(); !isClosed; rings = table.rings()) {
            table.answerRings(true);
            for (int id = 1, count = table.count(); id <= count; id++) hold(id);
            table.awaitRing(rings);
        }
    }

    private synchronized void hold(int id) {
        ModuleTable.Entry entry = answered.get(id) ? null : table.get(id).orElse(null);
        if (entry == null) return;
        answered.set(id);
        String path = entry.path();
        String process = "/proc/" + entry.pid();
        String asLoaded = OWN_DESCRIPTORS.matcher(path).replaceFirst(process + "/fd/");
        var candidates = new ArrayList<>(List.of(asLoaded, process + "/root" + path, process + "/exe"));
        long inode = entry.inode();
        Optional<Mapping> old = oldMappingOf(id, entry);
        if (old.isPresent()) {
            Mapping mapping = old.get();
            candidates.add(process + "/map_files/%x-%x".formatted(mapping.start(), mapping.end()));
            if (mapping.isDeleted() && !entry.executable()) {
                inode = mapping.inode();
                replaced.set(id);
            }
        }
        for (String candidate : candidates) {
            if (descriptors.size() >= mostDescriptors) break;
            int descriptor = Libc.open(candidate, O_PATH | O_CLOEXEC);
            if (descriptor < 0) continue;
            if (ProcFiles.inode(pathOf(descriptor)) == inode) {
                descriptors.put(id, descriptor);
                break;
            }
            Libc.close(descriptor);
        }
        table.held(id);
    }

    /** What was loaded before the profiler came may have been upgraded since. */
    private Optional<Mapping> oldMappingOf(int id, ModuleTable.Entry entry) {
        long start = table.startOf(id);
        return start == 0
                ? Optional.empty()
                : Mapping.in(entry.pid()).stream()
                        .filter(mapping -> mapping.holds(start))
                        .findFirst();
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
        if (isClosed) return;
        isClosed = true;
        // More than once, since the program may write to the bell too.
        for (; thread.isAlive(); LockSupport.parkNanos(100_000)) table.ring();
        table.answerRings(false);
        descriptors.values().forEach(Libc::close);
    }
}
