package causal.experiments.code.elf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a regular file looked when it was opened. */
record FileStamp(Path file, @Nullable Object inode, long size, FileTime modified) {
    static FileStamp of(Path file) {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            if (!now.isRegularFile()) throw new Unreadable("it is not a regular file");
            return new FileStamp(file, now.fileKey(), now.size(), now.lastModifiedTime());
        } catch (IOException e) {
            throw new Unreadable("it is missing or out of reach");
        }
    }

    /** Removing or replacing a file leaves the open one whole; writing into it does not. */
    boolean overwritten() {
        try {
            FileStamp now = of(file);
            return Objects.equals(now.inode, inode) && !now.equals(this);
        } catch (Unreadable removed) {
            return false;
        }
    }
}
