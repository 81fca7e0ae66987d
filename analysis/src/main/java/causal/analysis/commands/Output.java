package causal.analysis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import causal.core.NativePaths;
import causal.core.UserError;
import causal.core.format.FileErrors;
import causal.core.format.Overwriting;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Sends a report to a file or to standard output, and explains when it does not arrive. */
final class Output {
    static final Path PAGE = NativePaths.named("causal-report.html");

    /** What a shell reports for a command that SIGPIPE ended. */
    private static final int BROKEN_PIPE_STATUS = 141;

    /** A report that is ready to be written. It leaves the writer open. */
    interface Content {
        void writeTo(Writer out) throws IOException;
    }

    /** The same for a binary format. */
    interface Bytes {
        void writeTo(OutputStream out) throws IOException;
    }

    private Output() {}

    static void write(CommandLine line, @Nullable Path file, Content content) throws IOException {
        if (file == null) {
            content.writeTo(line.getOut());
            line.getOut().flush();
            return;
        }
        writeBytes(file, bytes -> {
            Writer out = new BufferedWriter(new OutputStreamWriter(bytes, UTF_8));
            content.writeTo(out);
            out.flush();
        });
    }

    static void writeBytes(@Nullable Path file, Bytes content) throws IOException {
        if (file == null) {
            content.writeTo(standardBytes());
            return;
        }
        if (holdsProfile(file)) {
            throw new UserError(
                    "will not overwrite " + FileErrors.shown(file) + ": it holds a profile.",
                    "Choose another file with -o.");
        }
        try (OutputStream out = Files.newOutputStream(file)) {
            content.writeTo(out);
        } catch (IOException e) {
            throw new UserError(
                    "cannot write " + FileErrors.shown(file) + ": " + FileErrors.reason(e) + ".",
                    "Choose another file with -o.");
        }
    }

    /** A slip such as "-o profile.coz" must not cost the user hours of measurement. */
    private static boolean holdsProfile(Path file) {
        try {
            return Overwriting.mayHoldProfile(file);
        } catch (IOException e) {
            throw new UserError(
                    "will not overwrite " + FileErrors.shown(file) + ", which cannot be read: " + FileErrors.reason(e)
                            + ".",
                    "Choose another file with -o.");
        }
    }

    /** Says where the file is, and opens it if asked to. */
    static void announce(CommandLine line, Path file, boolean open) {
        Commands.say(line, "wrote " + FileErrors.shown(file.toAbsolutePath().normalize()));
        if (open && !Browser.open(file)) {
            Commands.say(
                    line, Browser.opener() + " could not open it.\n  Open it yourself, or name a browser in BROWSER.");
        }
    }

    /** Java cannot tell a terminal, so the wrapper script does. */
    static boolean isTerminal() {
        return Boolean.getBoolean("causal.terminal");
    }

    static boolean inColour() {
        return isTerminal()
                && System.getenv().getOrDefault("NO_COLOR", "").isEmpty()
                && !"dumb".equals(System.getenv("TERM"));
    }

    static PrintWriter standard() {
        return new PrintWriter(standardBytes(), false, UTF_8);
    }

    /** Standard output, which ends the command as a C program would when its reader has gone. */
    private static OutputStream standardBytes() {
        return new FileOutputStream(FileDescriptor.out) {
            @Override
            public void write(byte[] bytes, int offset, int length) {
                try {
                    super.write(bytes, offset, length);
                } catch (IOException e) {
                    if ("Broken pipe".equals(e.getMessage())) System.exit(BROKEN_PIPE_STATUS);
                    throw new UserError(
                            "cannot write to standard output: " + e.getMessage() + ".",
                            "Send the report somewhere else, or name a file with -o.");
                }
            }
        };
    }
}
