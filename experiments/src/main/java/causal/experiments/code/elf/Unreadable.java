package causal.experiments.code.elf;

/** A file, or a part of one, that cannot be used. The message completes "cannot read it: ...". */
final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unreadable(String cause) {
        super(cause);
    }

    static Unreadable byLibdw() {
        return new Unreadable(Libdw.text(Libdw.dwarf_errmsg(-1)));
    }
}
