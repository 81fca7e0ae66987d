package causal.experiments.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import causal.core.TerminalText;
import causal.experiments.system.Libc;
import causal.experiments.system.ProcessStatus;
import com.sun.jna.Memory;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** The launcher's words to the user, all on standard error. */
public final class Console {
    private static final String NAME = "rocprof-sys-causal: ";
    private static final String ERASE_LINE = "\r\u001b[K";
    private static final int DETAIL_VERBOSITY = 1;
    private static final int STANDARD_ERROR = 2;
    private static final int TCGETS = 0x5401;
    private static final int TIOCGWINSZ = 0x5413;
    private static final int LOCAL_MODES_AT = 12;
    private static final int ICANON = 2;

    private final Starter starter;
    private int verbosity;
    private final boolean monochrome;
    private final Set<String> said = new HashSet<>();
    private boolean showsStatus;

    public Console(Starter starter, int verbosity, boolean monochrome) {
        this.starter = starter;
        this.verbosity = verbosity;
        this.monochrome = monochrome;
    }

    /** Shown however silent the user asked us to be. */
    public void error(String message) {
        write(NAME + message.lines().map(TerminalText::inert).collect(Collectors.joining("\n")) + "\n");
    }

    /** Said once, however often it comes up. */
    public void note(String message) {
        if (verbosity >= 0 && said.add(message)) error(message);
    }

    public boolean wantsDetail() {
        return verbosity >= DETAIL_VERBOSITY;
    }

    public boolean isSilent() {
        return verbosity < 0;
    }

    public boolean hasColour() {
        return starter.isOnTerminal() && !monochrome && !isDumb();
    }

    /** Whole lines that are already safe for a terminal. */
    public void report(String lines) {
        if (verbosity >= 0) write(lines);
    }

    /** A fault of our own, or a limit that the driver has met. The program is left to run on. */
    public void defect(Throwable cause) {
        if (cause instanceof OutOfMemoryError) {
            error(
                    "profiling stopped for want of memory or threads: " + cause.getMessage()
                            + ".\n  The experiments until then are kept. Raise ulimit -v or ulimit -u, or narrow the scope with -B.");
            return;
        }
        error("profiling stopped on an internal error: " + cause
                + "\n  The experiments until then are kept. Please report it, with the output of -v 1.");
        if (wantsDetail()) cause.printStackTrace();
    }

    public boolean wantsStatus() {
        return verbosity >= 0 && starter.isOnTerminal() && !isDumb();
    }

    /** Replaces the status line, unless the launcher is in the background or the program is editing the screen. */
    public void status(String text) {
        if (ProcessStatus.of(starter.pid()).filter(ProcessStatus::inForeground).isEmpty()) return;
        try (var answer = new Memory(64)) {
            if (Libc.ioctl(STANDARD_ERROR, TCGETS, answer) != 0 || (answer.getInt(LOCAL_MODES_AT) & ICANON) == 0)
                return;
            int columns = Libc.ioctl(STANDARD_ERROR, TIOCGWINSZ, answer) == 0 ? answer.getShort(2) : 0;
            String line = TerminalText.inert(text);
            write(line.substring(0, Math.min(line.length(), (columns > 1 ? columns : 80) - 1)) + "\u001b[K\r");
            showsStatus = true;
        }
    }

    public void clearStatus() {
        write("");
    }

    /** Lets go of standard error, so that whoever reads it need not wait for a daemon to end. */
    public void close() {
        verbosity = -1;
        System.out.close();
        System.err.close();
    }

    private boolean isDumb() {
        return "dumb".equals(starter.environment().get("TERM"));
    }

    private void write(String text) {
        System.err.writeBytes(((showsStatus ? ERASE_LINE : "") + text).getBytes(UTF_8));
        System.err.flush();
        showsStatus = false;
    }
}
