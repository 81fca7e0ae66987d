package causal.analysis.verdicts;

import causal.analysis.estimation.Metric;
import java.util.List;

/**
 * The findings for one metric: those with a figure in the order of their gains, then the rest.
 *
 * @param baselineNanos the metric with nothing sped up: time per visit, or latency
 * @param settled more data is unlikely to change the leaders
 * @param warnings what concerns every finding, each a sentence or two
 */
public record Ranking(
        Metric metric, double baselineNanos, boolean settled, List<Finding> findings, List<String> warnings) {}
