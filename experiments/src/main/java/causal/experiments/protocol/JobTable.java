package causal.experiments.protocol;

import causal.core.NativeText;
import causal.shim.Layout;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.LongFunction;

/** The part of the shared memory that serves parallel jobs. job_layout.h explains each field. */
public final class JobTable implements Mailbox {
    private static final int MOST_HOSTS = 1 << 20;

    private final SharedMemory shared;
    private long posted;
    private long taken;
    private int namedSites;

    public JobTable(SharedMemory shared) {
        this.shared = shared;
    }

    public boolean hasLocalStarter() {
        return get(Layout.JOB_HAS_LOCAL_STARTER_AT) != 0;
    }

    public long ranksHere() {
        return get(Layout.JOB_RANKS_HERE_AT);
    }

    @Override
    public boolean hasRanksElsewhere() {
        return get(Layout.JOB_RANKS_ELSEWHERE_AT) != 0;
    }

    @Override
    public int hosts() {
        long hosts = get(Layout.JOB_HOSTS_AT);
        return hosts < 1 || hosts > MOST_HOSTS || ranksHere() < 1 ? 1 : (int) hosts;
    }

    @Override
    public int host() {
        return (int) get(Layout.JOB_HOST_AT);
    }

    @Override
    public boolean hasEnded() {
        return get(Layout.JOB_HAS_ENDED_AT) != 0;
    }

    /** The linker's name of a sample's kernel. Empty if that is a code address. */
    public Optional<String> kernelName(long kernel) {
        long index = kernel - Layout.KERNEL_BY_NAME;
        if (index < 0 || index >= Layout.NAMED_KERNELS) return Optional.empty();
        int at = Layout.SHARED_JOB_AT + Layout.JOB_KERNELS_AT + (int) index * Layout.NAMED_SITE_BYTES;
        return Optional.of(shared.getText(at + Layout.NAMED_SITE_NAME_AT, Layout.SITE_NAME_BYTES));
    }

    @Override
    public boolean canPost() {
        return get(Layout.JOB_OUTBOX_TAKEN_AT) == posted;
    }

    @Override
    public void post(byte[] message) {
        int at = Layout.SHARED_JOB_AT + Layout.JOB_OUTBOX_AT;
        shared.putBytes(at + Layout.MESSAGE_BYTES_AT, message);
        shared.putLong(at + Layout.MESSAGE_LENGTH_AT, message.length);
        shared.putLong(Layout.SHARED_JOB_AT + Layout.JOB_OUTBOX_POSTED_AT, ++posted);
    }

    @Override
    public Optional<byte[]> collect() {
        long waiting = get(Layout.JOB_INBOX_POSTED_AT) - taken;
        if (waiting < 1 || waiting > Layout.INBOX_MESSAGES) return Optional.empty();
        int at = Layout.SHARED_JOB_AT
                + Layout.JOB_INBOX_AT
                + (int) (taken % Layout.INBOX_MESSAGES) * Layout.MESSAGE_BYTES;
        long length = Math.max(0, Math.min(shared.getLong(at + Layout.MESSAGE_LENGTH_AT), Layout.MESSAGE_ROOM));
        byte[] message = shared.getBytes(at + Layout.MESSAGE_BYTES_AT, (int) length);
        shared.putLong(Layout.SHARED_JOB_AT + Layout.JOB_INBOX_TAKEN_AT, ++taken);
        return Optional.of(message);
    }

    /** Names the code addresses that the shim has asked about since the last call. */
    public void nameSites(LongFunction<String> names) {
        for (; namedSites < Layout.NAMED_SITES; namedSites++) {
            int at = Layout.SHARED_JOB_AT + Layout.JOB_SITES_AT + namedSites * Layout.NAMED_SITE_BYTES;
            long address = shared.getLong(at + Layout.NAMED_SITE_CODE_ADDRESS_AT);
            if (address == 0) return;
            byte[] name = NativeText.bytes(names.apply(address));
            shared.putBytes(
                    at + Layout.NAMED_SITE_NAME_AT,
                    Arrays.copyOf(name, Math.min(name.length, Layout.SITE_NAME_BYTES - 1)));
            shared.putLong(at + Layout.NAMED_SITE_IS_NAMED_AT, 1);
        }
    }

    private long get(int fieldAt) {
        return shared.getLong(Layout.SHARED_JOB_AT + fieldAt);
    }
}
