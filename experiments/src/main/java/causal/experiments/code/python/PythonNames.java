package causal.experiments.code.python;

import causal.core.NativePaths;
import causal.core.SourceFile;
import causal.experiments.protocol.PythonTable;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How reports name Python code: {@code package.module.Class.method}. */
final class PythonNames {
    private static final int FIRST_WITH_QUALIFIED_NAMES = 11;
    private static final Pattern IN_LIBRARY =
            Pattern.compile(".*/(?:(?:site|dist)-packages|lib(?:64)?/python3\\.\\d+t?)/(.+)");
    private static final Pattern FROZEN = Pattern.compile("<frozen (.+)>");
    private static final Pattern DEFINITION = Pattern.compile("(?:class|def|async\\s+def)\\s+([^\\s(:]+).*");

    private final Map<String, String> modules = new HashMap<>();
    private String lastFile = "";
    private SourceFile lastSource = SourceFile.NONE;

    /** Whether the file is in the standard library or an installed package. */
    static boolean isInLibrary(String file) {
        return IN_LIBRARY.matcher(file).matches();
    }

    String module(String file) {
        return modules.computeIfAbsent(file, PythonNames::findModule);
    }

    String function(PythonTable.Code code) {
        String name = code.minorVersion() < FIRST_WITH_QUALIFIED_NAMES ? around(code) + code.name() : code.name();
        return module(code.file()) + "." + name.replace(".<locals>", "");
    }

    private static String findModule(String file) {
        Matcher frozen = FROZEN.matcher(file);
        if (frozen.matches()) return frozen.group(1);
        Matcher library = IN_LIBRARY.matcher(file);
        String path = library.matches() ? library.group(1) : withinPackages(file);
        return path.replaceFirst("(/__init__)?\\.py$", "").replace('/', '.');
    }

    private static String withinPackages(String file) {
        int start = file.lastIndexOf('/');
        try {
            while (start > 0 && Files.exists(NativePaths.of(file.substring(0, start) + "/__init__.py")))
                start = file.lastIndexOf('/', start - 1);
        } catch (InvalidPathException e) {
            return file;
        }
        return file.substring(start + 1);
    }

    /** The older versions do not keep the classes and functions around a function, but its indentation shows them. */
    private String around(PythonTable.Code code) {
        SourceFile source = sourceOf(code.file());
        var names = new StringBuilder();
        int depth = code.name().equals("<module>") ? 0 : indentation(source.line(code.firstLine()));
        for (int number = Math.min(code.firstLine() - 1, source.lines().size()); number > 0 && depth > 0; number--) {
            String line = source.line(number);
            // The bracket that closes a long list of parameters is not indented.
            if (line.isBlank() || "#)]".indexOf(line.strip().charAt(0)) >= 0 || indentation(line) >= depth) continue;
            Matcher definition = DEFINITION.matcher(line.strip());
            if (definition.matches()) names.insert(0, definition.group(1) + ".");
            if (definition.matches() || line.strip().endsWith(":")) depth = indentation(line);
        }
        return names.toString();
    }

    private static int indentation(String line) {
        return line.length() - line.stripLeading().length();
    }

    private SourceFile sourceOf(String file) {
        if (file.equals(lastFile)) return lastSource;
        lastFile = file;
        try {
            Path path = NativePaths.of(file);
            lastSource = SourceFile.read(path);
        } catch (CharacterCodingException | InvalidPathException e) {
            lastSource = SourceFile.NONE;
        }
        return lastSource;
    }
}
