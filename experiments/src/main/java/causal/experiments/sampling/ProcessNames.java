package causal.experiments.sampling;

import causal.experiments.system.ProcFiles;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Names a process in the same way in every run. Services that one runtime executes have its name in common, so they also
 * get that of their jar, class, module or script. No other argument is taken, since any may be a secret.
 */
final class ProcessNames {
    private static final Pattern RUNTIME = Pattern.compile("java|node|(python|ruby|perl|php)[0-9.]*");
    private static final Pattern TAKES_A_VALUE = Pattern.compile(
            "-cp|-classpath|-p|-[WXI]|--(class-path|(upgrade-)?module-path|add-\\w+|patch-module|limit-modules|source"
                    + "|enable-native-access)");
    private static final Pattern TAKES_CODE = Pattern.compile("-[a-zA-Z]{0,2}[ce]|-[rE]|--eval");
    private static final Pattern CODE_FILE = Pattern.compile(".+\\.(jar|war|java|py|[cm]?js|rb|pl|php)");
    private static final Pattern QUALIFIED_NAME = Pattern.compile("[A-Za-z_][\\w$./]*");
    private static final int MOST_BYTES = 1 << 17;

    private ProcessNames() {}

    /** {@code program} is what the kernel calls it. */
    static String of(int pid, String program) {
        if (!RUNTIME.matcher(program).matches()) return program;
        return of(
                program,
                List.of(ProcFiles.read("/proc/" + pid + "/cmdline", MOST_BYTES).split("\0", -1)));
    }

    static String of(String runtime, List<String> words) {
        for (int at = 1; at < words.size(); at++) {
            String word = words.get(at);
            if (TAKES_A_VALUE.matcher(word).matches()) {
                at++;
            } else if (TAKES_CODE.matcher(word).matches() || word.startsWith("@")) {
                return runtime;
            } else if (!word.startsWith("-")) {
                boolean isName = (runtime.equals("java") || words.get(at - 1).equals("-m"))
                        && QUALIFIED_NAME.matcher(word).matches();
                return isName || CODE_FILE.matcher(word).matches()
                        ? runtime + " " + word.substring(word.lastIndexOf('/') + 1)
                        : runtime;
            }
        }
        return runtime;
    }
}
