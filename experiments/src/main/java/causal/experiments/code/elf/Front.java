package causal.experiments.code.elf;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A packaged executable that only hands over to a library, as those of LAMMPS and GROMACS do. That library is then the
 * program, although it lies among the system's.
 */
public final class Front {
    private static final long MOST_CODE_BYTES = 128 << 10;
    private static final long LIBRARY_FACTOR = 30;
    private static final long LEAST_LIBRARY_BYTES = 1 << 20;
    /** What any program may be built on. */
    private static final Pattern FOUNDATION = Pattern.compile(
            "lib(c|m|mvec|stdc\\+\\+|c\\+\\+|gfortran|g?omp|iomp5|mpi\\w*|cuda\\w*|amdhip64|OpenCL|[nr]ccl)\\.so.*");

    private final long codeBytes;
    private final List<String> needed;

    private Front(long codeBytes, List<String> needed) {
        this.codeBytes = codeBytes;
        this.needed = needed;
    }

    public static Optional<Front> of(NativeModule executable) {
        return executable.withFiles(files -> executable.inScope()
                        && SystemCode.isPackagedExecutable(files.path())
                        && files.codeBytes() <= MOST_CODE_BYTES
                ? Optional.of(new Front(files.codeBytes(), files.neededLibraries()))
                : Optional.empty());
    }

    /** {@code fileName} is the one by which the library was loaded. */
    public boolean handsOverTo(String fileName, NativeModule library) {
        return needed.stream().anyMatch(fileName::startsWith)
                && !FOUNDATION.matcher(fileName).matches()
                && library.withFiles(ModuleFiles::codeBytes)
                        > Math.max(LEAST_LIBRARY_BYTES, LIBRARY_FACTOR * codeBytes);
    }
}
