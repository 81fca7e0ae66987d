package causal.experiments.recording;

import causal.core.format.FileErrors;
import causal.core.format.JournalWriter;
import causal.core.format.Loss;
import causal.experiments.launch.Console;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;

/** The journals of runs that have ended. One that a full disk has held up waits here for the launcher's later runs. */
public final class Backlog {
    /** Each holds three descriptors. */
    private static final int MOST_RUNS = 100;

    private final Console console;
    private final Queue<JournalWriter> waiting = new ArrayDeque<>();
    private Loss lost = Loss.NONE;
    private String cause = "";

    Backlog(Console console) {
        this.console = console;
    }

    void add(JournalWriter journal) {
        waiting.add(journal);
        while (!waiting.isEmpty() && (isWritten(waiting.element()) || isOverfull())) close(waiting.remove());
    }

    /** Tries for the last time, and says what was lost. */
    public void finish() {
        while (!waiting.isEmpty()) close(waiting.remove());
        if (lost.equals(Loss.NONE)) return;
        console.error("lost " + lost.inWords() + ", because the journal could not be written" + cause
                + ".\n  Make room there, or set ROCPROFSYS_OUTPUT_PATH, and profile again.");
        lost = Loss.NONE;
    }

    private boolean isOverfull() {
        return waiting.size() > MOST_RUNS
                || (waiting.size() > 1
                        && waiting.stream().mapToLong(JournalWriter::keptBytes).sum() > JournalWriter.KEPT_BYTES);
    }

    private static boolean isWritten(JournalWriter journal) {
        try {
            journal.flush();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private void close(JournalWriter journal) {
        try {
            journal.close();
        } catch (IOException e) {
            cause = ": " + FileErrors.reason(e);
        }
        lost = lost.plus(journal.lost());
    }
}
