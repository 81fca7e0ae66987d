package causal.experiments.code.elf;

/** Addresses from {@code start} up to, but without, {@code end}. */
record Span(long start, long end) {
    boolean contains(long address) {
        return address >= start && address < end;
    }

    boolean isEmpty() {
        return end <= start;
    }

    Span within(Span other) {
        return new Span(Math.max(start, other.start), Math.min(end, other.end));
    }
}
