package causal.analysis.views;

import causal.analysis.estimation.Estimate;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Numbers as people read them, the same in every locale. */
public final class Units {
    public static final double NANOS_PER_SECOND = 1e9;

    private Units() {}

    public static String gain(double percent) {
        return (round(percent, 1) > 0 ? "+" : "") + decimal(percent) + " %";
    }

    public static String interval(Estimate estimate) {
        if (!Double.isFinite(estimate.low() + estimate.high())) return "";
        return decimal(estimate.low()) + " to " + decimal(estimate.high());
    }

    public static String gainWithInterval(Estimate estimate) {
        String interval = interval(estimate);
        return gain(estimate.value()) + (interval.isEmpty() ? "" : " (" + interval + ")");
    }

    public static String share(double fraction) {
        return fraction > 0 && fraction < 0.0005 ? "<0.1 %" : decimal(100 * fraction) + " %";
    }

    public static String decimal(double value) {
        return String.format(Locale.ROOT, Math.abs(value) < 99.95 ? "%.1f" : "%.0f", round(value, 1));
    }

    static String duration(double nanos) {
        if (nanos < 1e3) return threeDigits(nanos) + " ns";
        if (nanos < 1e6) return threeDigits(nanos / 1e3) + " µs";
        if (nanos < 1e9) return threeDigits(nanos / 1e6) + " ms";
        if (nanos < 120e9) return threeDigits(nanos / 1e9) + " s";
        if (nanos < 7200e9) return Math.round(nanos / 60e9) + " min";
        return threeDigits(nanos / 3600e9) + " h";
    }

    static String threeDigits(double value) {
        if (!Double.isFinite(value)) return "?";
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
    }

    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** Never gives a negative zero. */
    public static double round(double value, int decimals) {
        double scale = Math.pow(10, decimals);
        return Math.rint(value * scale) / scale + 0.0;
    }

    /** Rising numbers in runs, as in "0-3" and "7". */
    static List<String> spans(List<Integer> numbers) {
        var spans = new ArrayList<String>();
        int first = 0;
        for (int last = 0; last < numbers.size(); last++) {
            if (last + 1 < numbers.size() && numbers.get(last + 1) == numbers.get(last) + 1) continue;
            spans.add(numbers.get(first) + (first == last ? "" : "-" + numbers.get(last)));
            first = last + 1;
        }
        return spans;
    }
}
