package causal.experiments.recording;

import causal.core.Binary;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.NativePaths;
import causal.core.SourceFile;
import causal.experiments.code.Modules;
import causal.experiments.code.elf.NativeModule;
import causal.experiments.code.elf.Scope;
import causal.experiments.code.elf.ScopeRules;
import causal.experiments.protocol.ModuleTable;
import causal.experiments.sampling.Collector;
import java.io.File;
import java.nio.charset.CharacterCodingException;
import java.nio.file.InvalidPathException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Records the user's binaries as they first run. A plug-in may come long after the run's first record. */
public final class Binaries {
    private final Scope ownCode = new Scope(
            new ScopeRules(List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), true), Location.Kind.LINE);
    private final Modules modules;
    private final Collector collector;
    private final ModuleTable table;
    private final Recorder recorder;
    private final BitSet seenModules = new BitSet();
    private final Set<String> seenOrigins = new HashSet<>();
    private final Set<Binary> found = new HashSet<>();
    private int seenLocations;

    public Binaries(ModuleTable table, Modules modules, Collector collector, Recorder recorder) {
        this.modules = modules;
        this.collector = collector;
        this.recorder = recorder;
        this.table = table;
    }

    public Set<Binary> all() {
        return found;
    }

    /** Returns whether there were any. */
    public boolean recordNew() {
        int before = found.size();
        for (int id = 1, count = table.count(); id <= count; id++) {
            if (!seenModules.get(id)) noticeModule(id);
        }
        List<LocationInfo> locations = collector.locations();
        for (; seenLocations < locations.size(); seenLocations++) {
            String origin = locations.get(seenLocations).module();
            if (!seenOrigins.add(origin)) continue;
            var file = new File(origin);
            if (origin.endsWith(".jar") && file.isFile())
                record(file.getName(), file.length() + "-" + file.lastModified());
            // A script is its own source. Many have one name, so it goes by its path.
            if (origin.equals(locations.get(seenLocations).file())) record(origin, checksumOf(origin));
        }
        return found.size() > before;
    }

    private void noticeModule(int id) {
        table.get(id).ifPresent(entry -> {
            seenModules.set(id);
            modules.get(id)
                    .filter(module -> module.inScope() || isOwn(entry.path()))
                    .ifPresent(module -> record(new File(entry.path()).getName(), module.buildId()));
        });
    }

    /** A library that the scope flags leave out still takes time, which counts for its callers. */
    private boolean isOwn(String path) {
        try (var module = NativeModule.open(NativePaths.of(path), path, false, ownCode)) {
            return module.inScope();
        } catch (InvalidPathException e) {
            return false;
        }
    }

    private static String checksumOf(String script) {
        try {
            return SourceFile.read(NativePaths.of(script)).checksum();
        } catch (CharacterCodingException | InvalidPathException e) {
            return String.valueOf(new File(script).lastModified());
        }
    }

    private void record(String name, String build) {
        var binary = new Binary(name, build);
        if (!build.isEmpty() && found.add(binary)) recorder.write(journal -> journal.binary(binary));
    }
}
