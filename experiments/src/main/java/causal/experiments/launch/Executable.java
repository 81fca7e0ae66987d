package causal.experiments.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import causal.core.NativePaths;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** What kind of program a command names, as far as preloading goes. */
public enum Executable {
    PROFILABLE("", ""),
    STATIC("is linked statically, so nothing can be preloaded into it", "Link it dynamically."),
    STATIC_GO("is linked statically, so nothing can be preloaded into it", Executable.GO_REMEDY),
    GO_WITHOUT_CGO("was built without cgo, so its threads bypass libc and cannot be followed", Executable.GO_REMEDY),
    SET_ID("is set-uid or set-gid, so the loader ignores LD_PRELOAD", "Profile a copy without those bits."),
    NOT_64_BIT("is a 32-bit program", "Build it for 64 bits."),
    MUSL("uses the musl C library", "Build it against glibc.");

    /** Without "all=", Go 1.19 leaves cgo out all the same. */
    public static final String GO_REMEDY = "Build it with: CGO_ENABLED=1 go build -ldflags=all=-linkmode=external";

    private static final int HEAD_BYTES = 1 << 16;
    private static final int ELF_MAGIC = 0x464c457f;
    private static final int PT_INTERP = 3;
    private static final int SECTION_HEADER_BYTES = 64;
    private static final int LONGEST_READ_BYTES = 1 << 24;
    private static final int SET_ID_BITS = 06000;

    private final String cause;
    private final String remedy;

    Executable(String cause, String remedy) {
        this.cause = cause;
        this.remedy = remedy;
    }

    public static Optional<Path> find(String command, Map<String, String> environment) {
        String search = command.contains("/") ? "" : environment.getOrDefault("PATH", "/bin:/usr/bin");
        try {
            for (String folder : search.split(":", -1)) {
                Path file = NativePaths.named(folder).resolve(NativePaths.of(command));
                if (Files.isRegularFile(file) && Files.isExecutable(file)) return Optional.of(file);
            }
            return Optional.empty();
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    public static Executable named(String command, Map<String, String> environment) {
        return find(command, environment).map(Executable::of).orElse(PROFILABLE);
    }

    /** Scripts, and files that cannot be read, are given the benefit of the doubt. */
    public static Executable of(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            ByteBuffer head = ByteBuffer.wrap(in.readNBytes(HEAD_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
            if (head.getInt(0) != ELF_MAGIC) return PROFILABLE;
            if (head.get(4) != 2) return NOT_64_BIT;
            Optional<String> loader = loaderOf(head);
            boolean isGo = !textOf(".go.buildinfo", file, head).isEmpty();
            if (loader.isEmpty()) return isGo ? STATIC_GO : STATIC;
            // The shim goes by the same name.
            if (isGo && !textOf(".dynstr", file, head).contains("_cgo_topofstack")) return GO_WITHOUT_CGO;
            if (loader.get().contains("ld-musl")) return MUSL;
            return ((Integer) Files.getAttribute(file, "unix:mode") & SET_ID_BITS) != 0 ? SET_ID : PROFILABLE;
        } catch (IOException | IndexOutOfBoundsException e) {
            return PROFILABLE;
        }
    }

    private static Optional<String> loaderOf(ByteBuffer head) {
        for (int i = 0; i < head.getShort(56); i++) {
            int at = (int) head.getLong(32) + i * head.getShort(54);
            if (head.getInt(at) != PT_INTERP) continue;
            return Optional.of(ISO_8859_1
                    .decode(head.slice((int) head.getLong(at + 8), (int) head.getLong(at + 32)))
                    .toString());
        }
        return Optional.empty();
    }

    /** Empty if the file has no such section. */
    private static String textOf(String section, Path file, ByteBuffer head) throws IOException {
        ByteBuffer headers = read(file, head.getLong(40), (long) head.getShort(60) * SECTION_HEADER_BYTES);
        int count = headers.limit() / SECTION_HEADER_BYTES;
        if (head.getShort(62) >= count) return "";
        String names = contentOf(head.getShort(62), headers, file);
        for (int i = 0; i < count; i++) {
            if (names.startsWith(section + "\0", headers.getInt(i * SECTION_HEADER_BYTES)))
                return contentOf(i, headers, file);
        }
        return "";
    }

    private static String contentOf(int section, ByteBuffer headers, Path file) throws IOException {
        int at = section * SECTION_HEADER_BYTES;
        return ISO_8859_1
                .decode(read(file, headers.getLong(at + 24), headers.getLong(at + 32)))
                .toString();
    }

    /** As much of it as the file has, within reason. */
    private static ByteBuffer read(Path file, long offset, long length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate((int) Math.max(0, Math.min(length, LONGEST_READ_BYTES)));
        try (FileChannel channel = FileChannel.open(file)) {
            if (offset >= 0 && offset < channel.size()) channel.read(bytes, offset);
        }
        return bytes.flip().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The others ignore the preload, and may start programs that take it. */
    public boolean objectsToPreload() {
        return this == NOT_64_BIT || this == MUSL;
    }

    /** The cause and, on a second line, the remedy. */
    public Optional<String> explain(String name) {
        return this == PROFILABLE ? Optional.empty() : Optional.of(name + " " + cause + ".\n  " + remedy);
    }
}
