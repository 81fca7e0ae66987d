package causal.experiments.measuring;

import causal.experiments.cli.RunSettings;
import causal.experiments.code.CodeMap;
import causal.experiments.code.FrameSource;
import causal.experiments.code.Modules;
import causal.experiments.code.elf.Scope;
import causal.experiments.code.jvm.JavaCode;
import causal.experiments.code.python.PythonCode;
import causal.experiments.protocol.CodeTable;
import causal.experiments.protocol.JavaTable;
import causal.experiments.protocol.ProcessTable;
import causal.experiments.protocol.PythonTable;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.recording.Recorder;
import causal.experiments.sampling.Collector;
import causal.experiments.sampling.PerfSamplers;
import causal.experiments.unedited.GoRuntimes;
import causal.experiments.unedited.Places;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** All that one run sets up around the program: the shared memory, and what reads the program's code and samples. */
public record Apparatus(
        SharedMemory shared,
        ProcessTable processes,
        Modules modules,
        CodeMap code,
        Collector collector,
        Places places,
        GoRuntimes goRuntimes,
        @Nullable PerfSamplers perf)
        implements AutoCloseable {

    public static Apparatus open(RunSettings settings, Scope scope, boolean usesPerf, Recorder recorder) {
        var random = new SplittableRandom();
        SharedMemory shared = settings.pid() == 0
                ? SharedMemory.create(random.nextLong())
                : SharedMemory.createFile(random.nextLong());
        PerfSamplers perf = usesPerf ? new PerfSamplers(shared, random) : null;
        List<FrameSource> sources = List.of(
                new JavaCode(new JavaTable(shared), scope, settings.waitSeconds() > 0, recorder::note),
                new PythonCode(new PythonTable(shared), scope));
        var modules = new Modules(shared, sources, scope);
        var processes = new ProcessTable(shared);
        var code = new CodeMap(modules, new CodeTable(shared));
        var collector = new Collector(shared, code, settings.mode(), perf, recorder::describe);
        // The user's own places need the breakpoints.
        if (usesPerf && settings.progress().isEmpty() && settings.latency().isEmpty())
            collector.loops().allowProbes(processes::contains);
        var places = new Places(settings, shared, modules, recorder::note);
        return new Apparatus(
                shared,
                processes,
                modules,
                code,
                collector,
                places,
                new GoRuntimes(shared, modules, places, recorder::note),
                perf);
    }

    @Override
    public void close() {
        if (perf != null) perf.close();
        collector.loops().stop();
        modules.close();
        shared.close();
    }
}
