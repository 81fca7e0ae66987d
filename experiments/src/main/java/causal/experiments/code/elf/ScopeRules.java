package causal.experiments.code.elf;

import java.util.List;

/**
 * The six scope flags of one run, split into single regular expressions. An empty scope means the default.
 *
 * @param defaultExcludes whether names that belong to the language's implementation are left out
 */
public record ScopeRules(
        List<String> binaryScope,
        List<String> binaryExclude,
        List<String> sourceScope,
        List<String> sourceExclude,
        List<String> functionScope,
        List<String> functionExclude,
        boolean defaultExcludes) {}
