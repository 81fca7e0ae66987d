package causal.core.format;

import causal.core.Binary;
import causal.core.Experiment;
import causal.core.Joined;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Reading;
import causal.core.Tally;
import java.util.List;

/** Receives the records of one run as a reader meets them. */
public interface RunSink {
    default void experiment(Experiment experiment) {}

    default void describe(LocationInfo info) {}

    default void tally(Tally tally) {}

    default void reading(Reading reading) {}

    default void note(String text) {}

    default void automaticPoint(String name) {}

    default void ranks(Location location, List<Integer> ranks) {}

    default void binary(Binary binary) {}

    /** The last one holds. */
    default void joined(Joined all) {}

    /** The total so far. */
    default void lost(Loss loss) {}

    default void exported(String checksum) {}

    /** Told the byte offset of each journal line of the run. */
    default void lineAt(long offset) {}
}
