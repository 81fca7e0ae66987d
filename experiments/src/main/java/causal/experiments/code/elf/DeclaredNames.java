package causal.experiments.code.elf;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spells a function's name from its declaration, in the demangler's manner, where there is nothing to demangle. */
final class DeclaredNames {
    /** Bounds the work on types that refer to themselves, which only damage can make. */
    private static final int MOST_TYPES_IN_A_NAME = 400;

    private static final int NO_ATTRIBUTE = 0;
    private static final Map<String, String> BASE_TYPES = Map.of(
            "short int", "short",
            "long int", "long",
            "long long int", "long long",
            "short unsigned int", "unsigned short",
            "long unsigned int", "unsigned long",
            "long long unsigned int", "unsigned long long",
            "__int128 unsigned", "unsigned __int128");
    private static final Pattern BASE_TYPE = Pattern.compile("\\b(" + String.join("|", BASE_TYPES.keySet()) + ")\\b");

    private final Map<Long, List<Die>> scopesByParent = new HashMap<>();
    private int typesLeft;

    /** With its namespaces, classes and enclosing functions. */
    String qualified(Die die) {
        Die declaration = die.holderOf(NO_ATTRIBUTE);
        StringBuilder name = new StringBuilder();
        for (Die scope : scopesAround(declaration)) {
            if (!Dw.isBlock(scope.tag())) name.append(ownName(scope)).append("::");
        }
        return name.append(ownName(die)).toString();
    }

    String withParameters(Die function) {
        typesLeft = MOST_TYPES_IN_A_NAME;
        return qualified(function) + parameters(function.holderOf(NO_ATTRIBUTE));
    }

    boolean isNested(Die function) {
        return scopesAround(function.holderOf(NO_ATTRIBUTE)).stream()
                .anyMatch(scope ->
                        scope.tag() == Dw.TAG_SUBPROGRAM || (Dw.isClass(scope.tag()) && !scope.has(Dw.AT_NAME)));
    }

    /** For a C++ function without a mangled name: whether that is because it needs none. */
    boolean hasCLinkage(Die function) {
        Die declaration = function.holderOf(NO_ATTRIBUTE);
        return declaration.has(Dw.AT_EXTERNAL) && scopesAround(declaration).isEmpty();
    }

    private static String ownName(Die die) {
        String name = die.inheritedText(Dw.AT_NAME);
        if (!name.isEmpty()) return BASE_TYPE.matcher(name).replaceAll(type -> BASE_TYPES.get(type.group()));
        if (die.tag() == Dw.TAG_NAMESPACE) return "(anonymous namespace)";
        boolean lambda = Dw.isClass(die.tag())
                && die.children().stream()
                        .anyMatch(member -> member.text(Dw.AT_NAME).startsWith("operator()"));
        String kind = lambda ? "{lambda" : "{unnamed type";
        long line = die.number(Dw.AT_DECL_LINE);
        if (line < 0)
            line = die.children().stream()
                    .mapToLong(m -> m.number(Dw.AT_DECL_LINE))
                    .max()
                    .orElse(-1);
        return line > 0 ? kind + " at line " + line + "}" : kind + "}";
    }

    /** Outermost first. Entries have no link to their parent, but lie between it and its next sibling. */
    private List<Die> scopesAround(Die die) {
        List<Die> scopes = new ArrayList<>();
        for (Die parent = die.root(); ; ) {
            Die known = parent;
            List<Die> children = scopesByParent.computeIfAbsent(parent.id(), id -> known.children());
            int found = Collections.binarySearch(children, die, Comparator.comparingLong(Die::id));
            if (found >= -1) return scopes;
            parent = children.get(-found - 2);
            scopes.add(parent);
        }
    }

    private String parameters(Die function) {
        List<String> types = new ArrayList<>();
        String qualifier = "";
        List<Die> parameters = new ArrayList<>();
        for (Die child : function.children()) {
            parameters.addAll(child.tag() == Dw.TAG_GNU_FORMAL_PARAMETER_PACK ? child.children() : List.of(child));
        }
        for (Die parameter : parameters) {
            if (parameter.tag() == Dw.TAG_UNSPECIFIED_PARAMETERS) types.add("...");
            if (parameter.tag() != Dw.TAG_FORMAL_PARAMETER) continue;
            String type = spell(typeOf(parameter)).replaceFirst("( const| volatile)+$", "");
            if (!parameter.has(Dw.AT_ARTIFICIAL)) types.add(type);
            else if (type.endsWith(" const*")) qualifier = " const";
        }
        return "(" + String.join(", ", types) + ")" + qualifier;
    }

    private static @Nullable Die typeOf(Die die) {
        return die.holderOf(Dw.AT_TYPE).reference(Dw.AT_TYPE);
    }

    private String spell(@Nullable Die type) {
        if (type == null) return "void";
        if (typesLeft-- <= 0) return "?";
        Die inner = typeOf(type);
        return switch (type.tag()) {
            case Dw.TAG_BASE_TYPE -> ownName(type);
            case Dw.TAG_TYPEDEF ->
                inner != null && Dw.isClass(inner.tag()) && !inner.has(Dw.AT_NAME) ? qualified(type) : spell(inner);
            case Dw.TAG_RESTRICT_TYPE -> spell(inner);
            case Dw.TAG_CONST_TYPE -> spell(inner) + " const";
            case Dw.TAG_VOLATILE_TYPE -> spell(inner) + " volatile";
            case Dw.TAG_POINTER_TYPE ->
                inner != null && inner.tag() == Dw.TAG_SUBROUTINE_TYPE
                        ? spell(typeOf(inner)) + " (*)" + parameters(inner)
                        : spell(inner) + "*";
            case Dw.TAG_REFERENCE_TYPE -> spell(inner) + "&";
            case Dw.TAG_RVALUE_REFERENCE_TYPE -> spell(inner) + "&&";
            case Dw.TAG_ARRAY_TYPE -> spell(inner) + " []";
            case Dw.TAG_SUBROUTINE_TYPE -> spell(inner) + " " + parameters(type);
            default -> qualified(type);
        };
    }
}
