package causal.experiments.code.elf;

import causal.core.NativeText;
import causal.core.UserError;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;

/**
 * The calls into libdw, and into the libelf and libc that it brings along. Pointers travel as {@code long}, which
 * spares an object a call. Nothing of libdwfl is used, because that is the part that asks debuginfod servers.
 */
final class Libdw {
    private static boolean loaded;

    private Libdw() {}

    static synchronized void require() {
        if (loaded) return;
        Native.register(Libdw.class, load("libdw.so.1"));
        elf_version(1);
        loaded = true;
    }

    static NativeLibrary load(String soname) {
        try {
            return NativeLibrary.getInstance(soname);
        } catch (UnsatisfiedLinkError e) {
            String cause = String.valueOf(e.getMessage()).lines().limit(2).reduce("", (a, b) -> a + " " + b);
            throw new UserError(
                    "cannot read debug information without elfutils' " + soname + ":" + cause,
                    "Install it: 'sudo apt install libdw1' (Debian, Ubuntu), 'sudo dnf install elfutils-libs'"
                            + " (Fedora, RHEL) or 'sudo zypper install libdw1' (SUSE).");
        }
    }

    /** The C string there, or empty for a null pointer. */
    static String text(long address) {
        if (address == 0) return "";
        var text = new Pointer(address);
        return NativeText.of(text.getByteArray(0, (int) text.indexOf(0, (byte) 0)));
    }

    static native int open(byte[] path, int flags);

    static native int close(int descriptor);

    static native long memmem(long haystack, long length, byte[] needle, long needleLength);

    static native int elf_version(int version);

    static native long elf_begin(int descriptor, int command, long parent);

    static native int elf_end(long elf);

    static native long elf64_getehdr(long elf);

    static native int elf_getshdrstrndx(long elf, long index);

    static native long elf_nextscn(long elf, long section);

    static native long elf64_getshdr(long section);

    static native long elf_strptr(long elf, long table, long offset);

    static native long elf_getdata(long section, long previous);

    static native long dwelf_elf_gnu_build_id(long elf, long bytes);

    static native long dwelf_elf_gnu_debuglink(long elf, long crc);

    static native long dwelf_dwarf_gnu_debugaltlink(long dwarf, long name, long buildId);

    static native long dwarf_begin_elf(long elf, int command, long group);

    static native int dwarf_end(long dwarf);

    static native void dwarf_setalt(long dwarf, long alt);

    static native long dwarf_errmsg(int error);

    static native int dwarf_get_units(long dwarf, long unit, long next, long version, long type, long die, long sub);

    static native int dwarf_cu_info(
            long unit, long version, long type, long die, long sub, long id, long addressSize, long offsetSize);

    static native long dwarf_addrdie(long dwarf, long address, long result);

    static native long dwarf_offdie(long dwarf, long offset, long result);

    static native long dwarf_dieoffset(long die);

    static native long dwarf_diecu(long die, long result, long addressSize, long offsetSize);

    static native int dwarf_tag(long die);

    static native int dwarf_child(long die, long result);

    static native int dwarf_siblingof(long die, long result);

    static native long dwarf_ranges(long die, long offset, long base, long start, long end);

    static native long dwarf_attr(long die, int name, long result);

    static native long dwarf_formstring(long attribute);

    static native int dwarf_formudata(long attribute, long result);

    static native int dwarf_formaddr(long attribute, long result);

    static native long dwarf_formref_die(long attribute, long result);

    static native int dwarf_getsrcfiles(long die, long files, long count);

    static native long dwarf_filesrc(long files, long index, long modified, long length);

    static native int dwarf_getsrclines(long die, long lines, long count);

    static native long dwarf_onesrcline(long lines, long index);

    static native int dwarf_lineaddr(long line, long result);

    static native int dwarf_lineno(long line, long result);

    static native int dwarf_linecol(long line, long result);

    static native int dwarf_lineendsequence(long line, long result);

    static native int dwarf_linebeginstatement(long line, long result);

    static native long dwarf_linesrc(long line, long modified, long length);
}
