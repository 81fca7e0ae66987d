package causal.core.format;

import causal.core.NativePaths;
import causal.core.TerminalText;
import causal.core.UserError;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Words failures of the file system for users. */
public final class FileErrors {
    private FileErrors() {}

    /** The cause in a few words. Java's own message is often only the path. */
    public static String reason(IOException e) {
        if (e instanceof CharacterCodingException) return "it is not UTF-8 text";
        if (e instanceof NoSuchFileException) return "no such file or folder";
        if (e instanceof AccessDeniedException) return "permission denied";
        if (e instanceof FileAlreadyExistsException exists) {
            return TerminalText.inert(exists.getFile() + " is not a folder");
        }
        String reason = e instanceof FileSystemException failure ? failure.getReason() : e.getMessage();
        if (reason == null) return e.getClass().getSimpleName();
        return switch (reason) {
            case "File too large" -> reason + " for the limit on file size (ulimit -f)";
            case "Too many open files" -> reason + " for their limit (ulimit -n)";
            default -> TerminalText.inert(reason);
        };
    }

    /** Unlike Files.isWritable, this tells a read-only disk from a missing permission. */
    public static void checkWritable(Path path) throws IOException {
        path.getFileSystem().provider().checkAccess(path, AccessMode.WRITE);
    }

    public static String shown(Path path) {
        return TerminalText.inert(NativePaths.text(path));
    }

    static UserError unreadable(Path path, IOException e) {
        return new UserError(
                "cannot read " + shown(path) + ": " + reason(e) + ".",
                e instanceof CharacterCodingException
                        ? TextFiles.CONVERT
                        : "Name a profile or an output folder that you can read.");
    }

    static UserError tooLarge(Path path, Limits.Exceeded e) {
        return new UserError(
                "cannot read " + shown(path) + ": " + e.getMessage() + ".",
                "Check that it is an undamaged profile, or move it away and profile again.");
    }
}
