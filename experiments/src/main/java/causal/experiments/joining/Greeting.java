package causal.experiments.joining;

import causal.experiments.cli.RunSettings;
import causal.experiments.launch.WordChannel;
import causal.experiments.recording.Commands;
import causal.experiments.system.ProcFiles;
import causal.shim.Layout;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** What a guest tells the owner: its command, and those of its options that add to the run. */
public record Greeting(
        Commands.Command command, List<String> progress, List<String> latency, double maxSlowdownPercent) {
    public static Greeting of(RunSettings settings, Map<String, String> environment) {
        return new Greeting(
                Commands.Command.of(settings, environment),
                settings.progress(),
                settings.latency(),
                settings.maxSlowdownPercent());
    }

    /** What two drivers must have in common to share memory. The owner says its own first, in every release. */
    static List<String> surroundings() {
        return List.of(Long.toString(Layout.LAYOUT_VERSION), ProcFiles.link("/proc/self/ns/ipc"));
    }

    static Greeting receive(WordChannel channel) throws IOException {
        List<String> single = channel.receive();
        return new Greeting(
                new Commands.Command(channel.receive(), single.get(0)),
                channel.receive(),
                channel.receive(),
                Double.parseDouble(single.get(1)));
    }

    void send(WordChannel channel) throws IOException {
        channel.send(List.of(command.fingerprint(), Double.toString(maxSlowdownPercent)));
        channel.send(command.shown());
        channel.send(progress);
        channel.send(latency);
    }
}
