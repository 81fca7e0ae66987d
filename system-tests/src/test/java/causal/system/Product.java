package causal.system;

import java.nio.file.Path;

/** The built product, laid out as it is when installed. */
final class Product {
    static final Path ROOT = Path.of(System.getProperty("causal.root"));
    static final Path STAGE = Path.of(System.getProperty("causal.stage"));
    static final Path LAUNCHER = STAGE.resolve("bin/rocprof-sys-causal");
    static final Path SHIM = STAGE.resolve("lib/rocprof-sys-causal/librocprof-sys-causal-shim.so");
    static final Path REPORT = STAGE.resolve("bin/rocprof-sys-causal-report");

    /** The sources of the programs that the tests build. */
    static final Path PROGRAMS = ROOT.resolve("system-tests/src/test/programs");

    private Product() {}
}
