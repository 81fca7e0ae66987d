package causal.experiments.recording;

import causal.core.Experiment;
import causal.core.LocationInfo;
import causal.core.Reading;
import causal.core.RunInfo;
import causal.core.Tally;
import causal.core.format.FileErrors;
import causal.core.format.JournalWriter;
import causal.experiments.code.elf.SourceText;
import causal.experiments.launch.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes one run to the journal. The run's first record names its build, which is known only once the program has
 * loaded its code, so what comes earlier is held back. A failure to write is reported and never stops the run.
 */
public final class Recorder {
    public interface Entry {
        void writeTo(JournalWriter journal) throws IOException;
    }

    /** A launcher that leaves the record to its ranks never begins one. */
    private static final int MOST_HELD_BACK = 10_000;

    private final Path file;
    private final Console console;
    private final SourceText sources = new SourceText(this::note);
    private final List<Entry> heldBack = new ArrayList<>();
    private final TallyBatches tallies = new TallyBatches(merged -> write(journal -> journal.append(merged)));
    private final Set<String> notes = new LinkedHashSet<>();
    private final Ration ration = new Ration();
    private boolean begun;
    private boolean hasExperiments;
    private boolean muted;
    private @Nullable JournalWriter journal;

    public Recorder(Path file, Console console) {
        this.file = file;
        this.console = console;
    }

    public boolean hasBegun() {
        return begun;
    }

    /** Writes no more: another host's driver keeps the job's record. */
    public void mute() {
        begun = true;
        muted = true;
        heldBack.clear();
    }

    public void begin(RunInfo info) {
        begun = true;
        journal = JournalWriter.open(file, info);
        heldBack.forEach(this::write);
        heldBack.clear();
    }

    public void describe(LocationInfo info) {
        LocationInfo quoted = sources.quote(info);
        write(journal -> journal.describe(quoted));
    }

    public void add(Experiment experiment) {
        if (!hasExperiments) tallies.flush(); // The report leaves out the warming up.
        hasExperiments = true;
        write(journal -> journal.append(experiment));
    }

    public void add(Reading reading) {
        if (!isResting(reading.atNanos())) write(journal -> journal.append(reading));
    }

    public void add(Tally tally) {
        if (isResting(tally.startNanos() + tally.wallNanos())) tallies.flush();
        else tallies.add(tally);
    }

    /** Whether it takes no samples at this age of the run, and should be given no experiments. */
    public boolean isResting(long ageNanos) {
        if (journal == null) return heldBack.size() > MOST_HELD_BACK;
        if (ration.allowsMore(ageNanos, journal.writtenBytes())) return false;
        note("this run has written so much to the journal that it is now profiled only in spells."
                + "\n  Pass -d SECONDS to profile for a set time, or narrow the scope.");
        return true;
    }

    /** Tells the user now, and the report later. */
    public void note(String text) {
        console.note(text);
        if (notes.add(text)) write(journal -> journal.note(text.replace("\n  ", " ")));
    }

    /** Oldest first. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    public void flush() {
        tallies.flush();
        if (begun) write(JournalWriter::flush);
    }

    public void write(Entry entry) {
        try {
            if (!begun) heldBack.add(entry);
            else if (journal != null && !muted) entry.writeTo(journal);
        } catch (IOException e) {
            complain(e);
        }
    }

    private void complain(IOException cause) {
        console.note("cannot write to " + FileErrors.shown(file) + ": " + FileErrors.reason(cause)
                + ".\n  Make room there. Up to " + (JournalWriter.KEPT_BYTES >> 20)
                + " MiB of records wait in memory until the launcher ends.");
    }

    public void closeInto(Backlog backlog) {
        flush();
        if (journal != null) backlog.add(journal);
    }
}
