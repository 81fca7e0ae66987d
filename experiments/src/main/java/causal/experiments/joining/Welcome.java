package causal.experiments.joining;

import causal.core.Location;
import causal.core.NativePaths;
import causal.core.format.OutputFiles;
import causal.experiments.cli.Backend;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.elf.ScopeRules;
import causal.experiments.launch.WordChannel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What the owner answers each guest.
 *
 * @param address of the shared memory; empty once the time for profiling is up
 * @param options those of the owner's that hold for all, in a form that can be compared
 * @param refusal why the guest cannot join, or empty
 */
public record Welcome(String address, OutputFiles output, List<String> options, String refusal) {
    public static Welcome to(RunSettings run, String address, String refusal) {
        var output = new OutputFiles(
                run.output().folder().toAbsolutePath(), run.output().name());
        return new Welcome(address, output, optionsOf(run), refusal);
    }

    /** The flags with which a guest asks for something else than the owner did. */
    public List<String> overruledFlagsOf(RunSettings guest) {
        return optionsOf(guest).stream()
                .filter(option -> !options.contains(option))
                .map(option -> option.substring(0, option.indexOf(' ')))
                .toList();
    }

    /** A flag and its value for each that is not at its default. */
    private static List<String> optionsOf(RunSettings run) {
        var options = new ArrayList<String>();
        ScopeRules scope = run.scope();
        if (run.mode() != Location.Kind.LINE) options.add("-m " + run.mode());
        if (run.backend() != Backend.AUTO) options.add("-b " + run.backend());
        if (run.waitSeconds() > 0) options.add("-w " + run.waitSeconds());
        if (run.durationSeconds() > 0) options.add("-d " + run.durationSeconds());
        if (run.untilConfident()) options.add("--until-confident true");
        if (run.reset()) options.add("-r true");
        options.addAll(List.of(
                "-s " + run.speedups(),
                "-B " + scope.binaryScope(),
                "-S " + scope.sourceScope(),
                "-F " + scope.functionScope(),
                "-BE " + scope.binaryExclude(),
                "-SE " + scope.sourceExclude(),
                "-FE " + scope.functionExclude()));
        options.removeIf(option -> option.endsWith(" " + List.of()));
        return options;
    }

    static Welcome receive(WordChannel channel) throws IOException {
        List<String> single = channel.receive();
        var output = new OutputFiles(NativePaths.of(single.get(1)), single.get(2));
        return new Welcome(single.get(0), output, channel.receive(), single.get(3));
    }

    void send(WordChannel channel) throws IOException {
        channel.send(List.of(address, NativePaths.text(output.folder()), output.name(), refusal));
        channel.send(options);
    }
}
