package causal.experiments.hosts;

import causal.core.Instrument;
import causal.core.Location;
import causal.core.format.JournalEncoder;
import causal.core.format.RecordStream;
import causal.core.format.RunSink;
import causal.experiments.scheduling.Trial;
import causal.shim.Layout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the drivers of one job say to each other: a few numbers, and then records as the journal spells them. */
final class HostMessages {
    /**
     * The leader's order.
     *
     * @param trial null for no experiment; only its location and its instrument travel
     * @param longestNanos the order lapses after this, in case the leader has gone
     */
    record Order(long serial, @Nullable Trial trial, long longestNanos) {
        /** Empty if its names are too long for one message. */
        Optional<byte[]> encode() {
            Instrument how = trial == null ? Instrument.NONE : trial.instrument();
            byte[] target =
                    trial == null ? new byte[0] : spell(encoder(), lines -> lines.ranks(trial.location(), List.of()));
            ByteBuffer message = ByteBuffer.allocate(2 * Long.BYTES + 3 + target.length)
                    .putLong(serial)
                    .putLong(longestNanos)
                    .put((byte) how.speedupPercent())
                    .put((byte) how.slowdownPercent())
                    .put((byte) how.dilationPercent())
                    .put(target);
            return Optional.of(message.array()).filter(bytes -> bytes.length <= Layout.MESSAGE_ROOM);
        }

        /** Empty if it makes no sense: it has passed through the program's memory. */
        static Optional<Order> decode(byte[] bytes) {
            try {
                ByteBuffer message = ByteBuffer.wrap(bytes);
                long serial = message.getLong();
                long longestNanos = message.getLong();
                var how = new Instrument(message.get(), message.get(), message.get());
                var trials = new ArrayList<Trial>();
                new RecordStream(new RunSink() {
                            @Override
                            public void ranks(Location target, List<Integer> none) {
                                trials.add(Trial.untimed(target, how));
                            }
                        })
                        .accept(message);
                return Optional.of(new Order(serial, trials.isEmpty() ? null : trials.get(0), longestNanos));
            } catch (BufferUnderflowException | IllegalArgumentException e) {
                return Optional.empty();
            }
        }
    }

    /** A report opens with the host and the serial of the order that it follows. The next piece of its records follows. */
    static final int REPORT_HEAD_BYTES = Integer.BYTES + Long.BYTES;

    interface Records {
        void into(JournalEncoder lines) throws IOException;
    }

    private HostMessages() {}

    static JournalEncoder encoder() {
        try {
            return new JournalEncoder("");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static byte[] spell(JournalEncoder lines, Records records) {
        try {
            records.into(lines);
            return lines.take();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
