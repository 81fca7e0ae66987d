package causal.experiments.code.python;

import causal.core.NativePaths;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells the user's Python code from that of the standard library and of installed packages. An installed package is the
 * user's if it is the program that the command line runs.
 */
final class OwnCode {
    /** As in {@code shop.wsgi:application}, which a server takes. */
    private static final Pattern APPLICATION = Pattern.compile("([A-Za-z_]\\w*)[\\w.]*:[A-Za-z_][\\w.]*(\\(.*\\))?");

    private static final Pattern INSTALLED = Pattern.compile(".*/(site|dist)-packages/.*");
    private static final Pattern SYSTEM_COMMAND = Pattern.compile("((/usr(/local)?)?|.*/\\.local)/s?bin/[^/]+");
    private static final String GIVEN_AS_TEXT = "<string>";
    private static final int LARGEST_STUB_BYTES = 1500;

    private final Set<String> programs = new HashSet<>();

    OwnCode(List<List<String>> commands) {
        commands.forEach(this::learnFrom);
    }

    private void learnFrom(List<String> words) {
        int at = 1;
        while (at < words.size() && words.get(at).matches("-(?![A-Za-z]*[cm]$).+"))
            at += words.get(at).matches("-[WX]") ? 2 : 1;
        if (at >= words.size()) return;
        String first = words.get(at);
        String next = at + 1 < words.size() ? words.get(at + 1) : "";
        List<String> applications = words.stream()
                .skip(at + 1L)
                .map(APPLICATION::matcher)
                .filter(Matcher::matches)
                .map(application -> application.group(1))
                .toList();
        if (first.matches("-.*c")) {
            // That is also how multiprocessing starts its workers.
            if (!next.startsWith("from multiprocessing")) programs.add(GIVEN_AS_TEXT);
        } else if (!applications.isEmpty()) {
            programs.addAll(applications);
        } else if (first.matches("-.*m")) {
            programs.add(next.replaceFirst("\\..*", ""));
        } else {
            programs.add(first.substring(first.lastIndexOf('/') + 1).replace('-', '_'));
        }
    }

    boolean holds(String file, String module) {
        if (file.startsWith("<")) return file.equals("<stdin>") || programs.contains(file);
        if (INSTALLED.matcher(file).matches()) return programs.contains(module.replaceFirst("\\..*", ""));
        return !PythonNames.isInLibrary(file) && !isInstalledCommand(file);
    }

    /** It is a few lines that call a package, and would be charged with all of its time. */
    private static boolean isInstalledCommand(String file) {
        try {
            Path path = NativePaths.of(file);
            boolean isInPrefix = SYSTEM_COMMAND.matcher(file).matches()
                    || (file.matches(".*/bin/[^/]+")
                            && Stream.of("../pyvenv.cfg", "../conda-meta")
                                    .map(path::resolveSibling)
                                    .anyMatch(Files::exists));
            return isInPrefix && path.toFile().length() < LARGEST_STUB_BYTES;
        } catch (InvalidPathException e) {
            return false;
        }
    }
}
