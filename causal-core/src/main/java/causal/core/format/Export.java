package causal.core.format;

import causal.core.Experiment;
import java.io.IOException;

/** Writes runs in another tool's format, one experiment at a time. */
interface Export {
    void beginRun(RunSummary run) throws IOException;

    void experiment(RunSummary run, Experiment experiment) throws IOException;

    void endRun(RunSummary run) throws IOException;

    /** Completes and flushes the output, without closing it. */
    void finish() throws IOException;
}
