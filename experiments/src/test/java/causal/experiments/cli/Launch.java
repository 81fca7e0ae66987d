package causal.experiments.cli;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import causal.core.UserError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A call of the launcher, with words separated by spaces. */
final class Launch {
    static final long PID = 4242;

    private final Map<String, String> environment = new HashMap<>();

    /** A leading underscore stands for the prefix of our variables. */
    Launch with(String name, Object value) {
        environment.put(name.replaceFirst("^_", "ROCPROFSYS_"), value.toString());
        return this;
    }

    Invocation parse(String line) {
        return parse(Text.split(line, " "));
    }

    Invocation parse(List<String> words) {
        var argv = new ArrayList<>(List.of("/opt/bin/rocprof-sys-causal"));
        argv.addAll(words);
        return Invocation.parse(argv, environment, PID);
    }

    List<RunSettings> runs(String line) {
        return parse(line).runs();
    }

    RunSettings run(String line) {
        return runs(line).get(0);
    }

    void refuses(String line, String... parts) {
        assertThatThrownBy(() -> runs(line)).isInstanceOf(UserError.class).hasMessageContainingAll(parts);
    }
}
