package causal.experiments.running;

import causal.core.Experiment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Passes finished windows on to the journal. One that waited in vain for its closing visit is finished only once another
 * visit comes: if none does, it measured the program's shutting down.
 */
final class Windows {
    private final Consumer<Experiment> journal;
    private final LongSupplier visits;
    private final List<Experiment> held = new ArrayList<>();
    private long visitsWhenHeld;
    private int finished;

    Windows(Consumer<Experiment> journal, LongSupplier visits) {
        this.journal = journal;
        this.visits = visits;
    }

    void add(Experiment window, boolean closedOnVisit) {
        releaseIfVisited();
        held.add(window);
        if (closedOnVisit) release();
        else visitsWhenHeld = visits.getAsLong();
    }

    void releaseIfVisited() {
        if (!held.isEmpty() && visits.getAsLong() != visitsWhenHeld) release();
    }

    int finished() {
        return finished;
    }

    private void release() {
        held.forEach(journal);
        finished += held.size();
        held.clear();
    }
}
