package causal.experiments.running;

import causal.core.Experiment;
import causal.core.LocationInfo;
import causal.core.Reading;
import causal.core.RunInfo;
import causal.core.Tally;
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
final class Recorder implements AutoCloseable {
    interface Entry {
        void writeTo(JournalWriter journal) throws IOException;
    }

    private final Path file;
    private final Console console;
    private final List<Entry> heldBack = new ArrayList<>();
    private final TallyBatches tallies = new TallyBatches(merged -> write(journal -> journal.append(merged)));
    private final Set<String> notes = new HashSet<>();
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

    void begin(RunInfo info) {
        begun = true;
        try {
            journal = JournalWriter.open(file, info);
        } catch (IOException e) {
            complain(e);
        }
        heldBack.forEach(this::write);
        heldBack.clear();
    }

    void describe(LocationInfo info) {
        write(journal -> journal.describe(info.withSourceText(SourceText.of(info))));
    }

    void add(Experiment experiment) {
        if (!hasExperiments) tallies.flush(); // The report leaves out the warming up.
        hasExperiments = true;
        write(journal -> journal.append(experiment));
    }

    void add(Reading reading) {
        write(journal -> journal.append(reading));
    }

    void add(Tally tally) {
        tallies.add(retiming.apply(tally));
    }

    /** Tells the user now, and the report later. */
    void note(String text) {
        console.note(text);
        if (notes.add(text)) write(journal -> journal.note(text.replace("\n  ", " ")));
    }

    void flush() {
        tallies.flush();
    }

    void write(Entry entry) {
        try {
            if (!begun) heldBack.add(entry);
            else if (journal != null && !muted) entry.writeTo(journal);
        } catch (IOException e) {
            complain(e);
        }
    }

    private void complain(IOException cause) {
        console.note(
                "cannot write to " + file + ": " + cause.getMessage() + ".\n  Experiments are being lost, but those"
                        + " written before are kept. Make room there, or set ROCPROFSYS_OUTPUT_PATH.");
    }

    @Override
    public void close() {
        flush();
        muted = false;
        if (begun) write(JournalWriter::close);
    }
}
