package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.format.Profiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds and runs parallel programs in one folder, and reads their profile. */
record ParallelWork(Path folder) {
    static final Path WORKLOADS = Product.ROOT.resolve("benchmarks/parallel-workloads");
    static final Path PROGRAMS = Product.PROGRAMS.resolve("parallel");
    static final List<String> WITH_OWN_POINT = List.of("-DOWN_POINT", "-I" + Product.STAGE.resolve("include"));

    Path build(Object compiler, String name, Object... words) {
        Path output = folder.resolve(name);
        var all = new ArrayList<Object>(List.of(compiler, "-O2", "-g", "-o", output));
        all.addAll(List.of(words));
        // conda-forge's wrappers would look for its own compiler.
        new Command(folder, all.toArray())
                .env("OMPI_CC", "gcc")
                .env("MPICH_CC", "gcc")
                .succeed();
        return output;
    }

    Command command(Object... words) {
        return allowingMpi(new Command(folder, words)).env("ROCPROFSYS_OUTPUT_PATH", folder.resolve("out"));
    }

    /** MPI keeps to shared memory. */
    static Command allowingMpi(Command command) {
        return command.env("OMPI_ALLOW_RUN_AS_ROOT", 1)
                .env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", 1)
                .env("OMPI_MCA_rmaps_base_oversubscribe", 1)
                .env("OMPI_MCA_pml", "ob1")
                .env("OMPI_MCA_oob_tcp_if_include", "lo")
                .env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
                .env("OMPI_MCA_btl", "self,vader")
                .env("UCX_TLS", "self,sm");
    }

    Profile profile() {
        return Profiles.read(List.of(folder.resolve("out")));
    }

    List<Experiment> experiments() {
        return profile().runs().stream()
                .flatMap(run -> run.experiments().stream())
                .toList();
    }

    Map<String, Long> visits() {
        return tallies()
                .flatMap(tally -> tally.visits().stream())
                .collect(Collectors.groupingBy(Throughput::point, Collectors.summingLong(Throughput::visits)));
    }

    /** The line's share of the time that was sampled in scope with this activity. */
    double shareOf(Location line, Stack.Activity activity) {
        List<Tally.Samples> inScope = tallies()
                .flatMap(tally -> tally.samples().stream())
                .filter(each -> each.stack().location() != null && each.stack().activity() == activity)
                .toList();
        double there = inScope.stream()
                .filter(each -> line.equals(each.stack().location()))
                .mapToLong(Tally.Samples::nanos)
                .sum();
        return there
                / Math.max(1, inScope.stream().mapToLong(Tally.Samples::nanos).sum());
    }

    private Stream<Tally> tallies() {
        return profile().runs().stream().flatMap(run -> run.tallies().stream());
    }

    /** The one line that ends with this text. */
    static Location line(Path source, String ending) {
        try {
            List<String> lines = Files.readAllLines(source);
            int[] found = IntStream.range(0, lines.size())
                    .filter(at -> lines.get(at).endsWith(ending))
                    .toArray();
            assertThat(found).as(ending).hasSize(1);
            return Location.line(source.toRealPath().toString(), found[0] + 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
