package causal.experiments.code.elf;

/** A line of a file. An unknown file is empty and an unknown line is 0. */
record SourceLine(String file, int number) {
    static final SourceLine UNKNOWN = new SourceLine("", 0);

    boolean isKnown() {
        return number > 0 && !file.isEmpty();
    }

    String name() {
        return file + ":" + number;
    }
}
