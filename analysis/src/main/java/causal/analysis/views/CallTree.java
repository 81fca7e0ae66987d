package causal.analysis.views;

import causal.analysis.estimation.Roles;
import causal.analysis.verdicts.StackGain;
import causal.core.Location;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The sampled stacks as a tree, in which each frame has the time and the gain of all that lies below it. */
public final class CallTree {
    /** A function, or the line that a stack counts for. */
    public record Step(String name, boolean isLine) {}

    /** A step at one place in the tree. */
    public static final class Frame {
        public final Step step;
        /** Its index in the list of frames; -1 for the root. */
        public final int parent;

        private final Map<Step, Integer> children = new HashMap<>(2);
        private final Map<StackGain.Worth, Double> nanos = new EnumMap<>(StackGain.Worth.class);
        private double gain;
        private double sureGain;

        private Frame(Step step, int parent) {
            this.step = step;
            this.parent = parent;
        }

        public double nanos(StackGain.Worth worth) {
            return nanos.getOrDefault(worth, 0.0);
        }

        public double gain() {
            return gain;
        }

        /** The part that lines with a verdict bring. */
        public double sureGain() {
            return sureGain;
        }

        private void add(StackGain stack) {
            nanos.merge(stack.worth(), (double) stack.nanos(), Double::sum);
            gain += stack.gain();
            if (stack.worth() == StackGain.Worth.PAYS) sureGain += stack.gain();
        }
    }

    private CallTree() {}

    /** The root comes first, and every frame after its parent. */
    public static List<Frame> of(List<StackGain> stacks) {
        List<Frame> frames = new ArrayList<>(List.of(new Frame(new Step("the whole program", false), -1)));
        for (StackGain stack : stacks) {
            int at = 0;
            frames.get(0).add(stack);
            for (Step step : path(stack)) {
                int parent = at;
                at = frames.get(parent).children.computeIfAbsent(step, first -> {
                    frames.add(new Frame(step, parent));
                    return frames.size() - 1;
                });
                frames.get(at).add(stack);
            }
        }
        return frames;
    }

    /** Outermost first. The line stands between its function and what it calls outside the scope. */
    public static List<Step> path(StackGain stack) {
        List<Step> steps = new ArrayList<>();
        for (String frame : stack.frames()) {
            if (!Roles.isStartup(frame)) steps.add(new Step(frame.isBlank() ? "[unknown]" : frame, false));
        }
        Location location = stack.stack().location();
        Location function = stack.stack().function();
        int at = function == null ? -1 : steps.lastIndexOf(new Step(function.name(), false));
        if (location != null && (location.kind() == Location.Kind.LINE || at < 0))
            steps.add(at < 0 ? steps.size() : at + 1, new Step(location.name(), true));
        return steps.isEmpty() ? List.of(new Step("[unknown]", false)) : steps;
    }
}
