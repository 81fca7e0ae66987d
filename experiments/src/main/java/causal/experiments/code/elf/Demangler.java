package causal.experiments.code.elf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the linker's names into those of the source, for C++, Rust's legacy scheme and gfortran's modules. */
public final class Demangler {
    /** The C++ library's demangler keeps its work on the stack. */
    private static final int LONGEST_NAME = 4096;

    private static final String CLONE = "cold|part|isra|constprop|specialized|localalias";
    private static final Pattern CLONE_MARK = Pattern.compile("\\.(?:" + CLONE + ")\\b");
    private static final Pattern PART_MARK = Pattern.compile("\\.(?:cold|part)\\b");
    private static final Pattern SUFFIX = Pattern.compile("\\.(?:" + CLONE + "|lto_priv|llvm|__uniq)\\b(?:\\.\\d+)*+");
    private static final Pattern FORTRAN = Pattern.compile("__([a-z][a-z0-9_.]*)_MOD_(\\w+)");
    private static final Pattern RUST = Pattern.compile("_ZN(\\d.*)17h[0-9a-f]{16}E");
    private static final Pattern RUST_LENGTH = Pattern.compile("\\d{1,4}");
    private static final Pattern RUST_ESCAPE = Pattern.compile("\\$(u[0-9a-f]{2,5}|[A-Z]{1,2})\\$");
    private static final Map<String, String> RUST_ESCAPES =
            Map.of("SP", "@", "BP", "*", "RF", "&", "LT", "<", "GT", ">", "LP", "(", "RP", ")", "C", ",");
    private static final Pattern STILL_MANGLED = Pattern.compile("_Z[A-Z0-9a-z]|_R[CNMXYI][A-Za-z0-9_]*\\d");
    private static final @Nullable Function CXA_DEMANGLE = findCxaDemangle();

    private Demangler() {}

    /** The name of the function that this symbol is, or is a clone or part of. */
    public static String demangle(String symbol) {
        String name = withoutClone(symbol);
        if (!name.startsWith("_") || name.length() > LONGEST_NAME) return name;
        Matcher fortran = FORTRAN.matcher(name);
        if (fortran.matches()) return fortran.group(1) + "::" + fortran.group(2);
        Matcher rust = RUST.matcher(name);
        if (rust.matches()) return rustPath(rust.group(1));
        return name.startsWith("_Z") ? cxx(name) : name;
    }

    static boolean isMangled(String name) {
        return STILL_MANGLED.matcher(name).lookingAt();
    }

    static String withoutClone(String symbol) {
        if (symbol.indexOf('.', 1) < 0) return symbol;
        // A Rust name may hold "..cold" for "::cold", so only what follows its hash is a suffix.
        Matcher rust = RUST.matcher(symbol);
        if (rust.lookingAt()) return rust.group();
        return symbol.charAt(0) + SUFFIX.matcher(symbol.substring(1)).replaceAll("");
    }

    static boolean isClone(String symbol) {
        return CLONE_MARK.matcher(symbol).find() && !RUST.matcher(symbol).matches();
    }

    /** Whether this code is only reached after the function has been entered somewhere else. */
    static boolean isPart(String symbol) {
        return PART_MARK.matcher(symbol).find() && !RUST.matcher(symbol).matches();
    }

    private static String cxx(String name) {
        if (CXA_DEMANGLE == null) return name;
        Pointer plain = CXA_DEMANGLE.invokePointer(new Object[] {(name + "\0").getBytes(UTF_8), null, null, null});
        if (plain == null) return name;
        try {
            return plain.getString(0, "UTF-8");
        } finally {
            Native.free(Pointer.nativeValue(plain));
        }
    }

    private static String rustPath(String encoded) {
        List<String> parts = new ArrayList<>();
        Matcher length = RUST_LENGTH.matcher(encoded);
        for (int at = 0; length.region(at, encoded.length()).lookingAt(); ) {
            at = Math.min(length.end() + Integer.parseInt(length.group()), encoded.length());
            String part = encoded.substring(length.end(), at).replace("..", "::");
            parts.add(RUST_ESCAPE
                    .matcher(part.startsWith("_$") ? part.substring(1) : part)
                    .replaceAll(escape -> Matcher.quoteReplacement(rustCharacter(escape.group(1)))));
        }
        return String.join("::", parts);
    }

    private static String rustCharacter(String code) {
        return code.startsWith("u")
                ? Character.toString(Integer.parseInt(code.substring(1), 16))
                : RUST_ESCAPES.getOrDefault(code, code);
    }

    private static @Nullable Function findCxaDemangle() {
        try {
            return NativeLibrary.getInstance("libstdc++.so.6").getFunction("__cxa_demangle");
        } catch (UnsatisfiedLinkError missing) {
            return null; // Names then come from the debug information, or stay mangled.
        }
    }
}
