package causal.experiments.code.elf;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Tells the user's own code from that of the system, the toolchain, package managers and the profiler. */
final class SystemCode {
    private static final String PREFIXES = "^/(usr/)?lib(32|64|x32|exec)?/|^/(nix|gnu)/store/|^/snap/"
            + "|^/opt/(rocm|amdgpu|intel|nvidia|cray|rh/)|^/usr/local/cuda|/opt/spack/|/\\.linuxbrew/"
            + "|/(site|dist)-packages/|/lib(64)?/python3\\.\\d+t?/|/node_modules/|/\\.conan2?/|/vcpkg_installed/|/\\.rustup/|/lib/rustlib/";
    private static final Pattern LIBRARY = Pattern.compile(PREFIXES + "|^\\[|^linux-(vdso|gate)");
    private static final Pattern SOURCE = Pattern.compile(PREFIXES
            + "|/usr/(local/|[^/]+-linux-[^/]+/)?include/|/include/c\\+\\+/|/lib(64)?/(gcc|gcc-cross|clang)/"
            + "|(^|/)(libstdc\\+\\+-v3|libgcc|libgfortran|libsanitizer|compiler-rt)/"
            + "|^/_/|(^|/)(runtime/cgo/[^/]+|cgo-gcc-prolog|_cgo_export\\.c)$"
            + "|^/rustc/|^/rust/deps/|/\\.?cargo/(registry|git)/"
            + "|(^|/)coz\\.h$|(^|/)(rocprofiler-systems|omnitrace)/(causal|causal_api|user)\\.h(pp)?$");
    private static final Pattern PROFILER = Pattern.compile("(^|/)lib(rocprof-sys|omnitrace|coz[.-])[^/]*$");

    /** What lies at the top of a conda environment and of a JDK, wherever they are installed. */
    private static final List<String> PREFIX_MARKS = List.of("conda-meta", "lib/libjava.so");

    private SystemCode() {}

    static boolean isProfiler(String path) {
        return PROFILER.matcher(path).find();
    }

    static boolean isLibrary(String path) {
        Path file = Path.of(path).normalize();
        return LIBRARY.matcher(file.toString()).find() || liesInPrefix(file, "lib");
    }

    static boolean isPackagedExecutable(String path) {
        return path.matches("(/usr)?/s?bin/.*") || isLibrary(path) || liesInPrefix(Path.of(path), "bin");
    }

    static boolean isSource(String file) {
        return SOURCE.matcher(file).find() || liesInPrefix(Path.of(file), "include");
    }

    private static boolean liesInPrefix(Path file, String folderName) {
        for (Path folder = file.getParent(); folder != null && folder.isAbsolute(); folder = folder.getParent()) {
            if (!folder.endsWith(folderName)) continue;
            if (PREFIX_MARKS.stream().map(folder::resolveSibling).anyMatch(Files::exists)) return true;
        }
        return false;
    }
}
