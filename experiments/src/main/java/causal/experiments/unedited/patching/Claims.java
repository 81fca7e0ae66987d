package causal.experiments.unedited.patching;

import causal.experiments.protocol.Patch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/** The patches that have been planned in one module. Points can share an instruction, but nothing shares padding. */
public final class Claims {
    private record Use(long address, String point) {}

    private final Map<Long, Patch> patches = new HashMap<>();
    private final Set<Use> uses = new HashSet<>();
    private final Set<Long> written = new HashSet<>();

    void add(Patch patch, String point) {
        patches.put(patch.address(), patch);
        uses.add(new Use(patch.address(), point));
        claim(patch.instruction());
        if (patch.padding() != null) claim(patch.padding());
    }

    private void claim(Patch.Edit edit) {
        LongStream.range(edit.address(), edit.address() + edit.after().length).forEach(written::add);
    }

    Optional<Patch> patchAt(long address) {
        return Optional.ofNullable(patches.get(address));
    }

    boolean serves(long address, String point) {
        return uses.contains(new Use(address, point));
    }

    boolean isWritten(long address) {
        return written.contains(address);
    }
}
