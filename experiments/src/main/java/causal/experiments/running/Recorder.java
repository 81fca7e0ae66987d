package causal.experiments.running;

import causal.core.Experiment;
import causal.core.LocationInfo;
import causal.core.Reading;
import causal.core.RunInfo;
import causal.core.Tally;
import causal.core.format.FileErrors;
import causal.core.format.JournalWriter;
import causal.experiments.debuginfo.SourceText;
import causal.experiments.launching.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes one run to the journal. The run's first record names its build, which is known only once the program has
 * loaded its code, so what comes earlier is held back. A failure to write is reported and never stops the run.
 */
final class Recorder {
    interface Entry {
        void writeTo(JournalWriter journal) throws IOException;
    }

    private final Path file;
    private final Console console;
    private final SourceText sources = new SourceText(this::note);
    private final List<Entry> heldBack = new ArrayList<>();
    private final TallyBatches tallies = new TallyBatches(merged -> write(journal -> journal.append(merged)));
    private final Set<String> notes = new HashSet<>();
    private volatile long firstNanos;
    private volatile long lastNanos = Long.MAX_VALUE;
    private boolean begun;
    private boolean hasExperiments;
    private boolean muted;
    private UnaryOperator<Tally> retiming = UnaryOperator.identity();
    private @Nullable JournalWriter journal;

    Recorder(Path file, Console console) {
        this.file = file;
        this.console = console;
    }

    boolean hasBegun() {
        return begun;
    }

    /** Writes no more: another host's driver keeps the job's record. */
    void mute() {
        begun = true;
        muted = true;
        heldBack.clear();
    }

    /** Passes every later tally through this. */
    void retime(UnaryOperator<Tally> retiming) {
        this.retiming = retiming;
    }

    /** Cuts later tallies and readings to this stretch of the run. Any thread may call it. */
    void confine(long firstNanos, long lastNanos) {
        this.firstNanos = firstNanos;
        this.lastNanos = lastNanos;
    }

    void begin(RunInfo info) {
        begun = true;
        journal = JournalWriter.open(file, info);
        heldBack.forEach(this::write);
        heldBack.clear();
    }

    void describe(LocationInfo info) {
        LocationInfo quoted = sources.quote(info);
        write(journal -> journal.describe(quoted));
    }

    void add(Experiment experiment) {
        if (!hasExperiments) tallies.flush(); // The report leaves out the warming up.
        hasExperiments = true;
        write(journal -> journal.append(experiment));
    }

    void add(Reading reading) {
        if (reading.atNanos() <= lastNanos) write(journal -> journal.append(reading));
    }

    void add(Tally tally) {
        long start = confined(tally.startNanos());
        long wall = confined(tally.startNanos() + tally.wallNanos()) - start;
        tallies.add(retiming.apply(
                new Tally(start, wall, Math.min(tally.pauseNanos(), wall), tally.visits(), tally.samples())));
    }

    /** Tells the user now, and the report later. */
    void note(String text) {
        console.note(text);
        if (notes.add(text)) write(journal -> journal.note(text.replace("\n  ", " ")));
    }

    void flush() {
        tallies.flush();
        if (begun) write(JournalWriter::flush);
    }

    void write(Entry entry) {
        try {
            if (!begun) heldBack.add(entry);
            else if (journal != null && !muted) entry.writeTo(journal);
        } catch (IOException e) {
            complain(e);
        }
    }

    private long confined(long nanos) {
        return Math.max(firstNanos, Math.min(nanos, lastNanos));
    }

    private void complain(IOException cause) {
        console.note("cannot write to " + FileErrors.shown(file) + ": " + FileErrors.reason(cause)
                + ".\n  Make room there. Up to " + (JournalWriter.KEPT_BYTES >> 20)
                + " MiB of records wait in memory until the launcher ends.");
    }

    void closeInto(Backlog backlog) {
        flush();
        if (journal != null) backlog.add(journal);
    }
}
