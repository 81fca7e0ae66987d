package causal.experiments.region;

import causal.core.NativeText;
import causal.shim.Layout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.LongFunction;

/** The part of the region that serves parallel jobs. job_layout.h explains each field. */
public final class JobTable {
    private static final int MOST_HOSTS = 1 << 20;

    private final Region region;
    private long posted;
    private long taken;
    private int namedSites;

    public JobTable(Region region) {
        this.region = region;
    }

    public boolean hasLocalStarter() {
        return get(Layout.JOB_HAS_LOCAL_STARTER_AT) != 0;
    }

    public long ranksHere() {
        return get(Layout.JOB_RANKS_HERE_AT);
    }

    public boolean hasRanksElsewhere() {
        return get(Layout.JOB_RANKS_ELSEWHERE_AT) != 0;
    }

    /** 1 unless the ranks have met and found more. */
    public int hosts() {
        long hosts = get(Layout.JOB_HOSTS_AT);
        return hosts < 1 || hosts > MOST_HOSTS || ranksHere() < 1 ? 1 : (int) hosts;
    }

    public int host() {
        return (int) get(Layout.JOB_HOST_AT);
    }

    public boolean hasEnded() {
        return get(Layout.JOB_HAS_ENDED_AT) != 0;
    }

    /** Whether a device had mostly finished by the time that the program, after other work, came to wait for it. */
    public boolean deviceFinishesFirst() {
        return get(Layout.JOB_DEVICE_WAS_DONE_AT) > Math.max(10, get(Layout.JOB_DEVICE_WAS_BUSY_AT));
    }

    /** Whether the last letter has been collected. */
    public boolean canPost() {
        return get(Layout.JOB_OUTBOX_TAKEN_AT) == posted;
    }

    /** Takes 1 to {@link Layout#LETTER_ROOM} bytes, once {@link #canPost}. */
    public void post(byte[] letter) {
        int at = Layout.REGION_JOB_AT + Layout.JOB_OUTBOX_AT;
        putBytes(at + Layout.LETTER_BYTES_AT, letter);
        region.putLong(at + Layout.LETTER_LENGTH_AT, letter.length);
        region.putLong(Layout.REGION_JOB_AT + Layout.JOB_OUTBOX_POSTED_AT, ++posted);
    }

    public Optional<byte[]> collect() {
        long waiting = get(Layout.JOB_INBOX_POSTED_AT) - taken;
        if (waiting < 1 || waiting > Layout.INBOX_LETTERS) return Optional.empty();
        int at =
                Layout.REGION_JOB_AT + Layout.JOB_INBOX_AT + (int) (taken % Layout.INBOX_LETTERS) * Layout.LETTER_BYTES;
        long length = Math.max(0, Math.min(region.getLong(at + Layout.LETTER_LENGTH_AT), Layout.LETTER_ROOM));
        ByteBuffer letter = words(new byte[0], (int) length);
        while (letter.hasRemaining()) letter.putLong(region.getLong(at + Layout.LETTER_BYTES_AT + letter.position()));
        region.putLong(Layout.REGION_JOB_AT + Layout.JOB_INBOX_TAKEN_AT, ++taken);
        byte[] bytes = new byte[(int) length];
        letter.get(0, bytes);
        return Optional.of(bytes);
    }

    /** Names the code addresses that the shim has asked about since the last call. */
    public void nameSites(LongFunction<String> names) {
        for (; namedSites < Layout.NAMED_SITES; namedSites++) {
            int at = Layout.REGION_JOB_AT + Layout.JOB_SITES_AT + namedSites * Layout.NAMED_SITE_BYTES;
            long address = region.getLong(at + Layout.NAMED_SITE_CODE_ADDRESS_AT);
            if (address == 0) return;
            byte[] name = NativeText.bytes(names.apply(address));
            putBytes(
                    at + Layout.NAMED_SITE_NAME_AT,
                    Arrays.copyOf(name, Math.min(name.length, Layout.SITE_NAME_BYTES - 1)));
            region.putLong(at + Layout.NAMED_SITE_IS_NAMED_AT, 1);
        }
    }

    private long get(int fieldAt) {
        return region.getLong(Layout.REGION_JOB_AT + fieldAt);
    }

    private void putBytes(int at, byte[] bytes) {
        ByteBuffer words = words(bytes, bytes.length);
        while (words.hasRemaining()) region.putLong(at + words.position(), words.getLong());
    }

    private static ByteBuffer words(byte[] bytes, int length) {
        return ByteBuffer.wrap(Arrays.copyOf(bytes, (length + Long.BYTES - 1) / Long.BYTES * Long.BYTES))
                .order(ByteOrder.nativeOrder());
    }
}
