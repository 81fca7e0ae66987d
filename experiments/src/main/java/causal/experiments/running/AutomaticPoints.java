package causal.experiments.running;

import causal.experiments.cli.Automatic;
import causal.experiments.cli.RunSettings;
import causal.experiments.launch.Preload;
import causal.experiments.launch.Ranks;
import causal.experiments.protocol.SharedMemory;
import causal.shim.Layout;

/** Turns on the progress points that the shim finds in runtimes by itself. */
final class AutomaticPoints {
    private AutomaticPoints() {}

    static void turnOn(RunSettings settings, SharedMemory shared) {
        shared.putLong(
                Layout.SHARED_AUTOMATIC_AT,
                settings.automatic().stream()
                        .filter(source -> source != Automatic.REQUESTS || !Ranks.hasLauncher(settings))
                        .mapToLong(AutomaticPoints::bitOf)
                        .sum());
    }

    static void offerTool(RunSettings settings, Preload preload) {
        // Kokkos is usually linked statically, so there is no telling which programs have it.
        if (settings.automatic().contains(Automatic.KOKKOS)
                && !preload.has("KOKKOS_TOOLS_LIBS")
                && !preload.has("KOKKOS_PROFILE_LIBRARY")) {
            preload.append(
                    "KOKKOS_TOOLS_LIBS", Preload.withoutSeparators(Preload.installed("librocprof-sys-causal-shim.so")));
        }
    }

    private static int bitOf(Automatic source) {
        return switch (source) {
            case KOKKOS -> Layout.AUTOMATIC_KOKKOS;
            case OPENMP -> Layout.AUTOMATIC_OPENMP;
            case MPI -> Layout.AUTOMATIC_MPI;
            case ROCTX -> Layout.AUTOMATIC_ROCTX;
            case RCCL -> Layout.AUTOMATIC_RCCL;
            case REQUESTS -> Layout.AUTOMATIC_REQUESTS;
        };
    }
}
