package causal.experiments.protocol;

import causal.shim.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the agents in the program's JVMs have described, in the texts that java_layout.h explains. */
public final class JavaTable {
    private static final int AT = Layout.SHARED_FRAME_SOURCE_MEMORY_AT;

    private final SharedMemory shared;

    public JavaTable(SharedMemory shared) {
        this.shared = shared;
    }

    /** Before the program starts: the path of the agent's library, and the URL of the jar that rewrites classes. */
    public void offerAgent(String library, String jar) {
        shared.putText(AT + Layout.JAVA_AGENT_AT, library);
        shared.putText(AT + Layout.JAVA_CLASS_PATH_AT, jar);
    }

    public long jvmCount() {
        return shared.getLong(AT + Layout.JAVA_JVM_COUNT_AT);
    }

    /** Those whose agent is ready, or has given up. */
    public long startedJvms() {
        return shared.getLong(AT + Layout.JAVA_READY_JVMS_AT) + shared.getLong(AT + Layout.JAVA_FAILED_JVMS_AT);
    }

    public boolean hasFailedJvm() {
        return shared.getLong(AT + Layout.JAVA_FAILED_JVMS_AT) != 0;
    }

    public long compilations() {
        return shared.getLong(AT + Layout.JAVA_COMPILATIONS_AT);
    }

    public boolean isFull() {
        return shared.getLong(AT + Layout.JAVA_METHODS_CLAIMED_AT) >= Layout.MAX_JAVA_METHODS
                || shared.getLong(AT + Layout.JAVA_TEXT_USED_AT) > Layout.JAVA_TEXT_BYTES;
    }

    public List<String> jvms() {
        var jvms = new ArrayList<String>();
        for (int i = 0; i < Layout.MAX_JVMS; i++) text(Layout.JAVA_JVMS_AT, i).ifPresent(jvms::add);
        return jvms;
    }

    /** Empty until it has been described. */
    public Optional<String> method(long number) {
        return number < Layout.MAX_JAVA_METHODS ? text(Layout.JAVA_METHODS_AT, (int) number) : Optional.of("");
    }

    private Optional<String> text(int listAt, int index) {
        int offset = shared.getInt(AT + listAt + index * Integer.BYTES) - 1;
        if (offset < 0 || offset >= Layout.JAVA_TEXT_BYTES) return Optional.empty();
        return Optional.of(shared.getText(AT + Layout.JAVA_TEXT_AT + offset, Layout.JAVA_TEXT_BYTES - offset));
    }
}
