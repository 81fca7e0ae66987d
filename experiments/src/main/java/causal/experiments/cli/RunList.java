package causal.experiments.cli;

import causal.core.Location;
import causal.core.UserError;
import causal.core.format.OutputFiles;
import java.math.BigInteger;
import java.util.AbstractList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;

/** The runs of one launch. They are made on demand, since {@code -n} may be huge with {@code --until-confident}. */
final class RunList extends AbstractList<RunSettings> {
    private static final double SLOWDOWN_WHEN_ATTACHING = 10;

    private final Request request;
    private final Values values;
    private final Program program;
    private final OutputFiles output;
    private final List<Combination> combinations;
    private final ProgramEnvironment environment;
    private final long firstSeed;
    private final int size;

    RunList(Request request, Values values, Config config, long launcherPid, List<String> notes) {
        this.request = request;
        this.values = values;
        program = Program.in(request.command(), values);
        var placeholders = new Placeholders(program, values, launcherPid);
        boolean withDefaults = request.form() != Request.Form.BARE && !values.isOn(Setting.NO_DEFAULTS);
        output = OutputLocation.of(values, placeholders, !withDefaults, launcherPid);
        boolean runEachSpeedup = request.form() == Request.Form.FULL && values.isOn(Setting.END_TO_END);
        combinations = Combination.all(values, placeholders, runEachSpeedup, notes);
        long repeats = Math.max(1, values.integer(Setting.ITERATIONS));
        size = (int) Math.min(Integer.MAX_VALUE, repeats * combinations.size());
        refuseWhatCannotGoTogether();
        environment = new ProgramEnvironment(values, config, request.form() != Request.Form.COZ, withDefaults, size);
        long seed = new BigInteger(values.text(Setting.RANDOM_SEED).strip()).longValue();
        firstSeed = seed == 0 ? new SplittableRandom().nextLong() : seed;
    }

    void writeGeneratedConfigs() {
        if (!environment.generatesFiles()) return;
        for (int run = 0; run < size; run++) environment.writeFile(run, combination(run));
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public RunSettings get(int run) {
        if (run < 0 || run >= size) throw new IndexOutOfBoundsException(run);
        Combination combination = combination(run);
        ProgramEnvironment.Changes changes = environment.changes(run, combination);
        // Mixed, because java.util.Random starts alike from neighbouring seeds.
        long seed = run == 0 ? firstSeed : new SplittableRandom(firstSeed + run).nextLong();
        boolean countsVisits = !values.isOn(Setting.END_TO_END);
        return new RunSettings(
                request.command(),
                changes.set(),
                changes.unset(),
                values.isOn(Setting.ENABLED),
                values.choice(Setting.MODE).equals("line") ? Location.Kind.LINE : Location.Kind.FUNCTION,
                Backend.valueOf(values.choice(Setting.BACKEND).toUpperCase(Locale.ROOT)),
                output,
                run == 0 && values.isOn(Setting.RESET),
                values.isOn(Setting.RECORD_COMMAND),
                values.isOn(Setting.END_TO_END),
                values.seconds(Setting.WAIT),
                values.seconds(Setting.DURATION),
                speedups(combination, seed),
                combination.scope(values.isOn(Setting.EXCLUDE_DEFAULTS)),
                values.isOn(Setting.UNTIL_CONFIDENT),
                seed,
                countsVisits ? values.texts(Setting.PROGRESS) : List.of(),
                countsVisits ? values.texts(Setting.LATENCY) : List.of(),
                countsVisits ? automatic() : Set.of(),
                request.cozOutput(),
                request.cozJsonLines(),
                program.name(),
                values.isGiven(Setting.PID) ? values.integer(Setting.PID) : 0,
                values.text(Setting.JOIN),
                maxSlowdownPercent());
    }

    private double maxSlowdownPercent() {
        if (values.isGiven(Setting.MAX_SLOWDOWN)) return Double.parseDouble(values.text(Setting.MAX_SLOWDOWN));
        return values.isGiven(Setting.PID) ? SLOWDOWN_WHEN_ATTACHING : 100;
    }

    private void refuseWhatCannotGoTogether() {
        for (Setting setting : List.of(Setting.PID, Setting.JOIN, Setting.MAX_SLOWDOWN)) {
            if (values.isGiven(setting) && values.isOn(Setting.END_TO_END)) {
                throw new UserError(
                        "--end-to-end makes one experiment of one command's whole run, so it cannot go with "
                                + setting.longFlag() + ".",
                        "Drop one of them.");
            }
        }
        if (values.isGiven(Setting.JOIN) && size > 1)
            throw new UserError(
                    "these options ask for " + size + " runs, but joined commands share one.",
                    "Drop -n, and give each option one word.");
    }

    private Combination combination(int run) {
        return combinations.get(run % combinations.size());
    }

    /** A form that runs the command only once has room for one end-to-end experiment, so it draws its speedup. */
    private List<Integer> speedups(Combination combination, long seed) {
        List<Integer> speedups = combination.speedups();
        if (!values.isOn(Setting.END_TO_END)) return speedups;
        return List.of(speedups.get(new SplittableRandom(seed).nextInt(speedups.size())));
    }

    private Set<Automatic> automatic() {
        var sources = EnumSet.noneOf(Automatic.class);
        if (values.isOn(Setting.USE_KOKKOS)) sources.add(Automatic.KOKKOS);
        if (values.isOn(Setting.USE_OPENMP)) sources.add(Automatic.OPENMP);
        if (values.isOn(Setting.USE_MPI)) sources.add(Automatic.MPI);
        if (values.isOn(Setting.USE_RCCL)) sources.add(Automatic.RCCL);
        boolean namesPlaces = values.isGiven(Setting.PROGRESS) || values.isGiven(Setting.LATENCY);
        if (values.isOn(Setting.USE_REQUESTS) && !namesPlaces) sources.add(Automatic.REQUESTS);
        String domains = values.choice(Setting.ROCM_DOMAINS);
        boolean markers = domains.contains("marker") || domains.contains("roctx");
        if (values.isGiven(Setting.USE_ROCTX) ? values.isOn(Setting.USE_ROCTX) : markers) sources.add(Automatic.ROCTX);
        return sources;
    }
}
