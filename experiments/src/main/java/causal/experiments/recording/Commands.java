package causal.experiments.recording;

import causal.core.Arguments;
import causal.core.Joined;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.FrameSource;
import causal.experiments.code.Modules;
import causal.experiments.protocol.JavaTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The commands that have joined a run, and the identity that they give it. The binaries that they execute are recorded one
 * by one, so the build itself names only their classes, which lie in no binary.
 */
public final class Commands {
    /** A service may be joined by a new client every minute. */
    private static final int MOST = 64;

    /** One of them as a journal may hold it. */
    public record Command(List<String> shown, String fingerprint) {
        public static Command of(RunSettings settings, Map<String, String> environment) {
            List<String> words = settings.command();
            return new Command(
                    settings.recordsCommand() ? words : Arguments.hiddenIn(words),
                    settings.enabled() ? Arguments.fingerprint(words, () -> ArgumentsKey.of(environment)) : "");
        }

        /** A program's folder does not count, as in a run of one command. */
        private String key() {
            return shown.get(0).substring(shown.get(0).lastIndexOf('/') + 1) + " " + fingerprint;
        }
    }

    private final SortedSet<Command> commands = new TreeSet<>(Comparator.comparing(Command::key));
    private final byte[] key;
    private final Modules modules;
    private final JavaTable java;
    private int knownJvms;
    private @Nullable Joined identity;

    public Commands(Map<String, String> environment, Modules modules, JavaTable java) {
        key = ArgumentsKey.of(environment);
        this.modules = modules;
        this.java = java;
    }

    public void add(Command command) {
        if (commands.size() < MOST && commands.add(command)) identity = null;
    }

    public Joined identity() {
        int jvms = java.jvms().size();
        if (identity != null && jvms == knownJvms) return identity;
        knownJvms = jvms;
        var shown = new ArrayList<String>();
        var keys = new ArrayList<>(List.of(Joined.AND));
        for (Command command : commands) {
            if (!shown.isEmpty()) shown.add(Joined.AND);
            shown.addAll(command.shown());
            keys.add(command.key());
        }
        String classes = modules.sourcesInUse().stream().map(FrameSource::build).collect(Collectors.joining(" "));
        identity = new Joined(shown, Arguments.fingerprint(keys, () -> key), ("joined " + classes).strip());
        return identity;
    }
}
