package causal.experiments.cli;

import causal.core.UserError;
import causal.experiments.code.elf.ScopeRules;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * One choice of a word from each group flag.
 *
 * @param words as the user wrote them
 * @param speedups expanded; empty when the user chose none
 * @param regexes each scope's word, split and checked
 */
record Combination(Map<Setting, String> words, List<Integer> speedups, Map<Setting, List<String>> regexes) {
    private static final int MOST = 10_000;

    /** The Cartesian product, in the order that the runs are made. */
    static List<Combination> all(Values values, Placeholders placeholders, boolean runEachSpeedup, List<String> notes) {
        List<Combination> product = bySpeedups(values, runEachSpeedup, notes);
        for (Setting scope : Setting.GROUPS.subList(1, Setting.GROUPS.size())) {
            List<Value> groups = values.given(scope);
            if (groups.isEmpty()) continue;
            checkSize((long) product.size() * groups.size());
            List<List<String>> items = groups.stream()
                    .map(group -> Scopes.items(expanded(scope, group, placeholders)))
                    .toList();
            var longer = new ArrayList<Combination>();
            for (Combination outer : product) {
                for (int i = 0; i < groups.size(); i++) {
                    longer.add(outer.with(scope, groups.get(i).text(), items.get(i)));
                }
            }
            product = longer;
        }
        checkSize(product.size());
        return product;
    }

    ScopeRules scope(boolean defaultExcludes) {
        return new ScopeRules(
                items(Setting.BINARY_SCOPE),
                items(Setting.BINARY_EXCLUDE),
                items(Setting.SOURCE_SCOPE),
                items(Setting.SOURCE_EXCLUDE),
                items(Setting.FUNCTION_SCOPE),
                items(Setting.FUNCTION_EXCLUDE),
                defaultExcludes);
    }

    private static List<Combination> bySpeedups(Values values, boolean runEachSpeedup, List<String> notes) {
        var all = new ArrayList<Combination>();
        for (Value group : values.given(Setting.SPEEDUPS)) {
            all.add(new Combination(Map.of(Setting.SPEEDUPS, group.text()), Speedups.expand(group, notes), Map.of()));
        }
        if (all.isEmpty()) all.add(new Combination(Map.of(), unchosenSpeedups(values), Map.of()));
        if (!runEachSpeedup) return all;
        return all.stream()
                .flatMap(group -> group.speedups.stream())
                .map(one -> new Combination(Map.of(Setting.SPEEDUPS, one.toString()), List.of(one), Map.of()))
                .toList();
    }

    private static List<Integer> unchosenSpeedups(Values values) {
        if (values.isOn(Setting.END_TO_END)) return Speedups.END_TO_END;
        if (!values.isGiven(Setting.SPEEDUP_DIVISIONS)) return List.of();
        return Speedups.pool(values.value(Setting.SPEEDUP_DIVISIONS));
    }

    private static Value expanded(Setting scope, Value group, Placeholders placeholders) {
        boolean binary = scope == Setting.BINARY_SCOPE || scope == Setting.BINARY_EXCLUDE;
        return binary ? new Value(placeholders.inRegex(group.text()), group.origin()) : group;
    }

    private static void checkSize(long size) {
        if (size <= MOST) return;
        throw new UserError(
                "the speedups and scopes combine to more than " + MOST + " runs.",
                "Each word after such a flag is a run of its own; join scopes with ; and speedups with commas.");
    }

    private Combination with(Setting scope, String word, List<String> items) {
        var moreWords = new EnumMap<Setting, String>(Setting.class);
        moreWords.putAll(words);
        moreWords.put(scope, word);
        var moreRegexes = new EnumMap<Setting, List<String>>(Setting.class);
        moreRegexes.putAll(regexes);
        moreRegexes.put(scope, items);
        return new Combination(moreWords, speedups, moreRegexes);
    }

    private List<String> items(Setting scope) {
        return regexes.getOrDefault(scope, List.of());
    }
}
