package causal.experiments.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a command line asks for, before variables and config files have their say.
 *
 * @param flags the words of each flag that was given
 * @param text the help or the version, when that is all that is asked for
 */
record Request(
        Form form,
        Map<Setting, List<Value>> flags,
        List<String> command,
        Optional<String> text,
        Optional<Path> cozOutput,
        boolean cozJsonLines) {

    /** How the launcher was called. */
    enum Form {
        /** With {@code --} before the command. */
        FULL,
        /** With the command alone, which then runs once. */
        BARE,
        /** As {@code coz run}, which also runs the command once. */
        COZ
    }

    Request(Form form, Map<Setting, List<Value>> flags, List<String> command) {
        this(form, flags, command, Optional.empty(), Optional.empty(), false);
    }

    static Request toPrint(String text) {
        return new Request(Form.FULL, Map.of(), List.of(), Optional.of(text), Optional.empty(), false);
    }
}
