package causal.experiments.code.elf;

import causal.core.NativePaths;
import causal.core.NativeText;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** An open 64-bit ELF file. It stays readable after its path is gone. */
final class ElfFile implements AutoCloseable {
    /** A copy in memory cannot raise SIGBUS when the file shrinks. Larger files are mapped, to read them in part. */
    private static final long LARGEST_COPIED_BYTES = 48 << 20;

    private static final int ELF_C_READ = 1;
    private static final int ELF_C_READ_MMAP = 8;
    private static final int O_CLOEXEC = 0x80000;
    private static final int ET_DYN = 3;
    private static final int DT_NEEDED = 1;
    private static final int SHT_NOBITS = 8;
    private static final int SHF_ALLOC = 2;
    private static final int SHF_EXECINSTR = 4;

    record Section(long handle, String name, int type, long flags, Span addresses, long offset, int link) {
        long size() {
            return addresses.end() - addresses.start();
        }
    }

    record DebugLink(String name, int crc) {}

    private final int descriptor;
    private final long handle;
    private final FileStamp stamp;
    private final Scratch scratch = new Scratch();
    private final List<Section> sections = new ArrayList<>();
    private final List<Span> code = new ArrayList<>();

    static ElfFile open(Path file) {
        Libdw.require();
        boolean large = FileStamp.of(file).size() > LARGEST_COPIED_BYTES;
        int descriptor = Libdw.open(NativeText.bytes(NativePaths.text(file) + "\0"), O_CLOEXEC);
        if (descriptor < 0) throw new Unreadable("it cannot be opened");
        long handle = Libdw.elf_begin(descriptor, large ? ELF_C_READ_MMAP : ELF_C_READ, 0);
        try {
            if (Libdw.elf64_getehdr(handle) == 0) throw new Unreadable("it is not a 64-bit ELF file");
            return new ElfFile(descriptor, handle);
        } catch (Unreadable e) {
            Libdw.elf_end(handle);
            Libdw.close(descriptor);
            throw e;
        }
    }

    private ElfFile(int descriptor, long handle) {
        this.descriptor = descriptor;
        this.handle = handle;
        stamp = FileStamp.of(Path.of("/proc/self/fd/" + descriptor));
        if (Libdw.elf_getshdrstrndx(handle, scratch.first) != 0) throw new Unreadable("its sections are damaged");
        long names = scratch.longAt(scratch.first);
        for (long next = Libdw.elf_nextscn(handle, 0); next != 0; next = Libdw.elf_nextscn(handle, next)) {
            Section section = readHeader(next, names);
            sections.add(section);
            Span at = section.addresses();
            if ((section.flags() & SHF_EXECINSTR) != 0 && at.start() > 0 && !at.isEmpty()) code.add(at);
        }
    }

    private Section readHeader(long section, long names) {
        long address = Libdw.elf64_getshdr(section);
        if (address == 0) throw new Unreadable("its sections are damaged");
        Pointer header = new Pointer(address); // Elf64_Shdr
        String name = Libdw.text(Libdw.elf_strptr(handle, names, Integer.toUnsignedLong(header.getInt(0))));
        Span at = new Span(header.getLong(16), header.getLong(16) + header.getLong(32));
        return new Section(
                section, name, header.getInt(4), header.getLong(8), at, header.getLong(24), header.getInt(40));
    }

    long handle() {
        return handle;
    }

    /** A path that opens this very file again. */
    Path self() {
        return stamp.file();
    }

    boolean overwritten() {
        return stamp.overwritten();
    }

    boolean isTruncated() {
        Pointer header = new Pointer(Libdw.elf64_getehdr(handle)); // Elf64_Ehdr: e_shoff and e_shnum
        return sections.isEmpty() && header.getLong(40) != 0 && header.getShort(60) != 0;
    }

    boolean isPositionIndependent() {
        return new Pointer(Libdw.elf64_getehdr(handle)).getShort(16) == ET_DYN; // Elf64_Ehdr: e_type
    }

    /** The addresses of the sections that hold code. */
    List<Span> code() {
        return code;
    }

    boolean isCode(long address) {
        for (Span span : code) {
            if (span.contains(address)) return true;
        }
        return false;
    }

    /** The sections whose content is loaded with the program. */
    List<Section> loaded() {
        return sections.stream()
                .filter(s -> (s.flags() & SHF_ALLOC) != 0 && s.type() != SHT_NOBITS)
                .toList();
    }

    Optional<Section> section(String name) {
        String compressed = ".z" + name.substring(1);
        return sections.stream()
                .filter(s -> s.type() != SHT_NOBITS
                        && (s.name().equals(name) || s.name().equals(compressed)))
                .findFirst();
    }

    Section linkedFrom(Section section) {
        if (section.link() < 1 || section.link() > sections.size()) throw new Unreadable("its sections are damaged");
        return sections.get(section.link() - 1);
    }

    /** Where the section's content lies in memory. Debug sections are plain once libdw has opened the file. */
    Span memoryOf(Section section) {
        long data = Libdw.elf_getdata(section.handle(), 0);
        if (data == 0) throw new Unreadable("its section " + section.name() + " is damaged");
        long start = new Pointer(data).getLong(0); // Elf_Data: d_buf and d_size
        return new Span(start, start == 0 ? 0 : start + new Pointer(data).getLong(16));
    }

    /** A view that is valid until the file is closed. */
    ByteBuffer bytesOf(Section section) {
        Span memory = memoryOf(section);
        if (memory.isEmpty()) return ByteBuffer.allocate(0);
        long size = Math.min(memory.end() - memory.start(), Integer.MAX_VALUE);
        return new Pointer(memory.start()).getByteBuffer(0, size).order(ByteOrder.nativeOrder());
    }

    /** In hexadecimal; empty if the linker gave none. */
    String buildId() {
        long length = Libdw.dwelf_elf_gnu_build_id(handle, scratch.first);
        return hex(scratch.longAt(scratch.first), length);
    }

    static String hex(long address, long length) {
        if (length <= 0 || length > 256) return "";
        return HexFormat.of().formatHex(new Pointer(address).getByteArray(0, (int) length));
    }

    List<String> neededLibraries() {
        Section dynamic = section(".dynamic").orElse(null);
        if (dynamic == null) return List.of();
        List<String> names = new ArrayList<>();
        ByteBuffer entries = bytesOf(dynamic);
        for (int at = 0; at + 16 <= entries.limit(); at += 16) { // Elf64_Dyn
            if (entries.getLong(at) == DT_NEEDED)
                names.add(Libdw.text(Libdw.elf_strptr(handle, dynamic.link(), entries.getLong(at + 8))));
        }
        names.removeIf(String::isEmpty);
        return names;
    }

    Optional<DebugLink> debugLink() {
        String name = Libdw.text(Libdw.dwelf_elf_gnu_debuglink(handle, scratch.first));
        return name.isEmpty() ? Optional.empty() : Optional.of(new DebugLink(name, scratch.intAt(scratch.first)));
    }

    /** A hash of the file up to the end of what is loaded, without the header that stripping rewrites. */
    String codeHash() {
        long end = loaded().stream().mapToLong(s -> s.offset() + s.size()).max().orElse(stamp.size());
        try (InputStream in = Files.newInputStream(self())) {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (long done = in.skip(64); done < end; ) {
                byte[] chunk = in.readNBytes((int) Math.min(1 << 16, end - done));
                if (chunk.length == 0) break;
                digest.update(chunk);
                done += chunk.length;
            }
            return HexFormat.of().formatHex(digest.digest(), 0, 20);
        } catch (IOException | NoSuchAlgorithmException e) {
            throw new Unreadable(e.toString());
        }
    }

    @Override
    public void close() {
        Libdw.elf_end(handle);
        Libdw.close(descriptor);
    }
}
