package causal.experiments.sampling;

import causal.core.LocationInfo;
import causal.experiments.code.CodeMap;
import causal.experiments.code.elf.CodeBlock;
import causal.experiments.protocol.JobTable;
import causal.experiments.protocol.SharedMemory;
import causal.shim.Layout;

/** Names the progress points of OpenMP's parallel regions after their place in the source. */
final class RegionNames {
    private final JobTable table;
    private final CodeMap code;

    RegionNames(SharedMemory shared, CodeMap code) {
        table = new JobTable(shared);
        this.code = code;
    }

    void answer() {
        table.nameSites(address -> "omp parallel " + place(address));
    }

    private String place(long address) {
        CodeBlock.Range range = code.rangeAt(address);
        LocationInfo line = range.line();
        if (line != null) return line.file().substring(line.file().lastIndexOf('/') + 1) + ":" + line.line();
        String offset = "0x" + Long.toHexString(address & ((1L << Layout.MODULE_SHIFT) - 1));
        return range.frames().isEmpty()
                ? offset
                : offset + " in " + range.frames().get(0);
    }
}
