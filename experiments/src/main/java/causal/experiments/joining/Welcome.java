package causal.experiments.joining;

import causal.core.NativePaths;
import causal.core.format.OutputFiles;
import causal.experiments.cli.RunSettings;
import causal.experiments.system.ProcFiles;
import java.util.List;

/**
 * What the owner tells each guest.
 *
 * @param address of the shared memory, which lies in the IPC namespace {@code namespace}
 * @param options those that shape the whole run, in a form that can be compared
 * @param refusal why the guest's places cannot be counted, or empty
 */
public record Welcome(String address, String namespace, OutputFiles output, String options, String refusal) {
    static Welcome to(RunSettings run, String address, String refusal) {
        var output = new OutputFiles(
                run.output().folder().toAbsolutePath(), run.output().name());
        return new Welcome(address, ownNamespace(), output, optionsOf(run), refusal);
    }

    static Welcome of(List<String> words) {
        return new Welcome(
                words.get(0),
                words.get(1),
                new OutputFiles(NativePaths.of(words.get(2)), words.get(3)),
                words.get(4),
                words.get(5));
    }

    static String ownNamespace() {
        return ProcFiles.link("/proc/self/ns/ipc");
    }

    static String optionsOf(RunSettings run) {
        return List.of(
                        run.mode(),
                        run.backend(),
                        run.scope(),
                        run.speedups(),
                        run.waitSeconds(),
                        run.durationSeconds(),
                        run.maxSlowdownPercent(),
                        run.untilConfident())
                .toString();
    }

    List<String> words() {
        return List.of(address, namespace, NativePaths.text(output.folder()), output.name(), options, refusal);
    }
}
