package causal.core.format;

import causal.core.TerminalText;
import causal.core.UserError;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Words failures of the file system for users. */
public final class FileErrors {
    private FileErrors() {}

    /** The cause in a few words. Java's own message is often only the path. */
    public static String reason(IOException e) {
        if (e instanceof NoSuchFileException) return "no such file or folder";
        if (e instanceof AccessDeniedException) return "permission denied";
        if (e instanceof FileAlreadyExistsException exists) {
            return TerminalText.inert(exists.getFile() + " is not a folder");
        }
        String reason = e instanceof FileSystemException failure ? failure.getReason() : e.getMessage();
        return TerminalText.inert(reason == null ? e.getClass().getSimpleName() : reason);
    }

    static String shown(Path path) {
        return TerminalText.inert(path.toString());
    }

    static UserError unreadable(Path path, IOException e) {
        return new UserError(
                "cannot read " + shown(path) + ": " + reason(e) + ".",
                "Name a profile or an output folder that you can read.");
    }

    static UserError tooLarge(Path path, Limits.Exceeded e) {
        return new UserError(
                "cannot read " + shown(path) + ": " + e.getMessage() + ".",
                "Check that it is an undamaged profile, or move it away and profile again.");
    }
}
