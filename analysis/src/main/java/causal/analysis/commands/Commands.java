package causal.analysis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import causal.core.NativePaths;
import causal.core.NativeText;
import causal.core.TerminalText;
import causal.core.UserError;
import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import picocli.CommandLine;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** How each of the report's commands starts, speaks and fails. */
final class Commands {
    private Commands() {}

    static void runAndExit(Object command, String[] args) {
        CommandLine line = of(command).setOut(Output.standard()).setErr(new PrintWriter(System.err, true, UTF_8));
        try {
            System.exit(line.execute(NativeText.arguments(args)));
        } catch (OutOfMemoryError e) {
            System.exit(fail(
                    line,
                    "the profile does not fit in memory.\n  Report on fewer paths at a time, or raise ulimit -v."));
        }
    }

    static CommandLine of(Object command) {
        return new CommandLine(command)
                .registerConverter(Path.class, word -> word.equals("-") ? Path.of(word) : NativePaths.named(word))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setParameterExceptionHandler((error, args) -> usageError(error))
                .setExecutionExceptionHandler((error, line, parsed) -> fail(line, explain(error)));
    }

    /** Writes to standard error under the command's name. */
    static void say(CommandLine line, String message) {
        PrintWriter err = line.getErr();
        (line.getCommandName() + ": " + message)
                .lines()
                .map(TerminalText::inert)
                .forEach(err::println);
        err.flush();
    }

    private static int usageError(ParameterException error) {
        CommandLine line = error.getCommandLine();
        return fail(line, error.getMessage() + "\n  See '" + line.getCommandName() + " --help'.");
    }

    private static String explain(Exception error) {
        if (error instanceof UserError) return String.valueOf(error.getMessage());
        if (error instanceof InvalidPathException) return error.getMessage() + "\n  Rename the file.";
        StackTraceElement[] frames = error.getStackTrace();
        return "the report failed: " + error + (frames.length > 0 ? " in " + frames[0] : "")
                + "\n  This is a bug. Please report it, with the profile.";
    }

    private static int fail(CommandLine line, String message) {
        say(line, message);
        return 1;
    }

    /** The version in the jar's manifest. */
    static final class Version implements IVersionProvider {
        @Spec
        private CommandSpec spec = CommandSpec.create();

        @Override
        public String[] getVersion() {
            return new String[] {spec.name() + " " + number()};
        }

        static String number() {
            String version = Commands.class.getPackage().getImplementationVersion();
            return version == null ? "(unpackaged)" : version;
        }
    }
}
