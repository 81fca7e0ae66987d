package causal.distribution;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** A command's options as a zsh completion function. picocli's script for bash cannot be loaded from zsh's fpath. */
final class ZshCompletion {
    private ZshCompletion() {}

    static String of(CommandSpec command) {
        String options = command.options().stream()
                .filter(option -> !option.hidden())
                .flatMap(ZshCompletion::specifications)
                .map(specification -> "    '" + specification.replace("'", "'\\''") + "' \\\n")
                .collect(Collectors.joining());
        return """
                #compdef %s

                # What follows -- is a command of its own.
                local separator=${words[(i)--]}
                if ((separator < CURRENT)); then
                    shift $separator words
                    ((CURRENT -= separator))
                    _normal
                    return
                fi

                _arguments \\
                %s    '*:file:_files'
                """.formatted(command.name(), options);
    }

    private static Stream<String> specifications(OptionSpec option) {
        String summary = ManPage.plain(option.description()).split("\\.\\s|\n", 2)[0];
        String rest = "[" + summary.replaceAll("[\\[\\]\\\\:]", "\\\\$0") + "]" + value(option);
        return List.of(option.names()).stream().map(name -> "*" + name + rest);
    }

    private static String value(OptionSpec option) {
        if (option.arity().min() == 0) return "";
        Iterable<String> choices = option.completionCandidates();
        return ":value:" + (choices == null ? "_files" : "(" + String.join(" ", choices) + ")");
    }
}
