package causal.experiments.scheduling;

import causal.core.Location;
import causal.core.Stack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** A program of known worth: threads that meet at every visit, so that the slowest sets the pace. */
final class Model {
    static final double MILLISECOND = 1e6;
    /** A thread that only sleeps, and meets nobody. */
    static final int SLEEPER = 2;

    /** Work done on every visit of a phase; phase -1 is all of them. A null location is out of scope. */
    record Work(Stack stack, int thread, double nanos, int phase) {}

    final List<Work> work = new ArrayList<>();
    /** Requests come this far apart, if above 0. */
    double paceNanos;
    /** How many visits each of the two phases lasts, if above 0. */
    int[] phaseVisits = {};
    /** For so long after a change of plan, a queue hides the second thread. */
    double queueNanos;

    /** The share of each pause that also holds up the critical thread, as under a quota. */
    double pauseHarm;

    double visitsEach = 1;
    boolean latency;
    /** Samples tell nothing of their thread, as if the threads took turns. The first guess at contexts is then wrong. */
    boolean hidesThreads;
    /** Nor does any subtree part the critical lines from the others. */
    boolean hidesSubtrees;

    static Location line(int number) {
        return Location.line("model.c", number);
    }

    Model with(int line, int thread, double milliseconds) {
        return with(line, "thread" + thread, "", thread, milliseconds, -1);
    }

    Model with(int line, String function, String caller, int thread, double milliseconds, int phase) {
        var activity = thread == SLEEPER ? Stack.Activity.WAITING : Stack.Activity.RUNNING;
        var setting =
                new Stack.Setting("model#" + (hidesThreads ? 0 : thread), "", "", "", "", "", Stack.Kernel.NONE, false);
        Stack stack = line == 0
                ? new Stack(List.of("library"), null, null, "", activity, setting)
                : new Stack(
                        List.of(hidesSubtrees ? "main" : "routine" + thread, function),
                        line(line),
                        Location.function(function),
                        caller,
                        activity,
                        setting);
        work.add(new Work(stack, thread, milliseconds * MILLISECOND, phase));
        return this;
    }

    /** Lines 1 to 6 count; 11 to 13 are on a thread with slack, and 11 is the hottest; 20 sleeps. */
    static Model uneven(double milliseconds) {
        var model = new Model().with(20, SLEEPER, 0);
        double[] critical = {0.30, 0.21, 0.14, 0.13, 0.12, 0.10};
        for (int i = 0; i < critical.length; i++) model.with(1 + i, 0, critical[i] * milliseconds);
        return model.with(11, 1, 0.38 * milliseconds)
                .with(12, 1, 0.1 * milliseconds)
                .with(13, 1, 0.07 * milliseconds);
    }

    /** A few lines on each thread, with the second close enough behind to put a knee in some curves. */
    static Model random(Random random) {
        var model = new Model().with(20, SLEEPER, 0);
        double milliseconds = 1 + 3 * random.nextDouble();
        for (int thread = 0; thread < 2; thread++) {
            double[] parts =
                    random.doubles(2 + random.nextInt(5)).map(u -> 0.1 + u * u).toArray();
            double scale = milliseconds * (thread == 0 ? 1 : 0.4 + 0.55 * random.nextDouble());
            scale /= Arrays.stream(parts).sum();
            for (int i = 0; i < parts.length; i++) model.with(1 + 10 * thread + i, thread, parts[i] * scale);
        }
        return model;
    }

    /** Two hundred small lines in twenty functions, half of them on a thread with slack. */
    static Model flat(Random random, boolean hidesThreads) {
        var model = new Model();
        model.hidesThreads = hidesThreads;
        for (int line = 0; line < 200; line++) {
            int thread = line / 100;
            model.with(
                    1 + line,
                    "f" + line / 10,
                    "",
                    thread,
                    (thread == 0 ? 0.03 : 0.018) * Math.exp(0.7 * random.nextGaussian()),
                    -1);
        }
        return model;
    }

    /** A few hot lines of one function, of which only some are critical, and nothing in the samples shows which. */
    static Model mingled(Random random) {
        var model = new Model();
        model.hidesThreads = true;
        model.hidesSubtrees = true;
        for (int line = 0; line < 10; line++)
            model.with(1 + line, "f", "", line % 2, (line % 2 == 0 ? 0.6 : 0.3) * (0.5 + random.nextDouble()), -1);
        return model;
    }

    /** Ten hot lines, all hidden behind code that is out of scope. */
    static Model worthless() {
        var model = new Model().with(20, SLEEPER, 0).with(0, 0, 2);
        for (int line = 1; line <= 10; line++) model.with(line, 1, 0.03 * line);
        return model;
    }

    /** A server that keeps up, and is busy for this share of the time. */
    static Model paced(double busy) {
        var model = new Model().with(1, 0, 1.5 * busy).with(2, 0, 0.5 * busy);
        model.paceNanos = 2 * MILLISECOND;
        return model;
    }
}
