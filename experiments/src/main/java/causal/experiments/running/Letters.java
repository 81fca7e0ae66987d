package causal.experiments.running;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Stack;
import causal.core.Tally;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the drivers of one job say to each other. A letter is a run of items, in which locations go by name. */
final class Letters {
    /** With these limits any one item fits a letter. */
    private static final int LONGEST_NAME = 1500;

    private static final int LONGEST_FRAME = 100;
    private static final int MOST_FRAMES = 40;

    sealed interface Item {}

    /**
     * The leader's order.
     *
     * @param location null for no experiment
     * @param longestNanos the plan lapses after this, in case the leader has gone
     */
    record Plan(long serial, @Nullable Location location, int speedupPercent, int dilationPercent, long longestNanos)
            implements Item {}

    /** The plan that a host follows. */
    record Status(int host, long serial) implements Item {}

    record Described(LocationInfo info) implements Item {}

    record Sampled(Tally.Samples samples) implements Item {}

    record RunBy(Location location, int rank) implements Item {}

    /** END stands for the end of the letter, and is never written. */
    private enum Tag {
        END,
        PLAN,
        STATUS,
        DESCRIBED,
        SAMPLED,
        RUN_BY
    }

    private static final List<Tag> TAGS = List.of(Tag.values());

    private Letters() {}

    static byte[] encode(Item item) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            write(out, item);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Empty if the letter makes no sense: it has passed through the program's memory. */
    static List<Item> decode(byte[] letter) {
        var in = new DataInputStream(new ByteArrayInputStream(letter));
        var items = new ArrayList<Item>();
        try {
            for (Item item = read(in); item != null; item = read(in)) items.add(item);
            return items;
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
            return List.of();
        }
    }

    private static void write(DataOutputStream out, Item item) throws IOException {
        if (item instanceof Plan plan) {
            write(out, Tag.PLAN, plan.location, plan.serial, plan.speedupPercent, plan.dilationPercent);
            out.writeLong(plan.longestNanos);
        } else if (item instanceof Status status) {
            write(out, Tag.STATUS, null, status.host, status.serial);
        } else if (item instanceof Described described) {
            LocationInfo info = described.info;
            write(out, Tag.DESCRIBED, info.location(), info.line());
            for (String text : List.of(info.file(), info.function(), info.module())) write(out, text, LONGEST_NAME);
        } else if (item instanceof Sampled sampled) {
            Stack stack = sampled.samples.stack();
            int depth = Math.min(stack.frames().size(), MOST_FRAMES);
            write(out, Tag.SAMPLED, stack.location(), sampled.samples.count(), sampled.samples.nanos(), depth);
            for (String frame : stack.frames().subList(0, depth)) write(out, frame, LONGEST_FRAME);
            write(out, stack.function());
            write(out, stack.caller(), LONGEST_NAME);
            out.writeUTF(stack.activity().name());
        } else if (item instanceof RunBy runBy) {
            write(out, Tag.RUN_BY, runBy.location, runBy.rank);
        }
    }

    private static @Nullable Item read(DataInputStream in) throws IOException {
        Tag tag = TAGS.get(Math.max(0, in.read()));
        Location location = tag == Tag.END ? null : readLocation(in);
        return switch (tag) {
            case END -> null;
            case PLAN -> new Plan(in.readLong(), location, within(in, -100, 100), within(in, 0, 99), in.readLong());
            case STATUS -> new Status(within(in, 0, Integer.MAX_VALUE), in.readLong());
            case DESCRIBED -> {
                int line = within(in, 0, Integer.MAX_VALUE);
                yield new Described(
                        new LocationInfo(required(location), in.readUTF(), line, in.readUTF(), in.readUTF(), ""));
            }
            case SAMPLED -> readSampled(in, location);
            case RUN_BY -> new RunBy(required(location), within(in, 0, 1 << 24));
        };
    }

    private static Sampled readSampled(DataInputStream in, @Nullable Location location) throws IOException {
        long count = amount(in);
        long nanos = amount(in);
        var frames = new ArrayList<String>();
        for (int depth = within(in, 0, MOST_FRAMES); depth > 0; depth--) frames.add(in.readUTF());
        var stack = new Stack(frames, location, readLocation(in), in.readUTF(), Stack.Activity.valueOf(in.readUTF()));
        return new Sampled(new Tally.Samples(stack, count, nanos));
    }

    private static void write(DataOutputStream out, Tag tag, @Nullable Location location, long... numbers)
            throws IOException {
        out.write(TAGS.indexOf(tag));
        write(out, location);
        for (long number : numbers) out.writeLong(number);
    }

    /** A name that was cut short would match no code, and seem to be worth nothing; so it is sent as none. */
    private static void write(DataOutputStream out, @Nullable Location location) throws IOException {
        if (location == null || !fits(location)) {
            out.writeUTF("");
            return;
        }
        for (String text : List.of(location.kind().name(), location.name(), location.caller())) out.writeUTF(text);
    }

    static boolean fits(Location location) {
        return location.name().length() + location.caller().length() <= LONGEST_NAME;
    }

    private static void write(DataOutputStream out, String text, int longest) throws IOException {
        out.writeUTF(text.substring(0, Math.min(text.length(), longest)));
    }

    private static @Nullable Location readLocation(DataInputStream in) throws IOException {
        String kind = in.readUTF();
        return kind.isEmpty() ? null : new Location(Location.Kind.valueOf(kind), in.readUTF(), in.readUTF());
    }

    private static Location required(@Nullable Location location) throws IOException {
        if (location == null) throw new IOException("a location is missing");
        return location;
    }

    private static int within(DataInputStream in, int low, int high) throws IOException {
        long value = in.readLong();
        if (value < low || value > high) throw new IOException(value + " is out of range");
        return (int) value;
    }

    private static long amount(DataInputStream in) throws IOException {
        long value = in.readLong();
        if (value < 0 || value > 1L << 50) throw new IOException(value + " is out of range");
        return value;
    }
}
