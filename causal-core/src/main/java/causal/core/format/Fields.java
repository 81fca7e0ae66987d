package causal.core.format;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One record, from JSON or from Coz's text. A missing or ill-typed field is an IllegalArgumentException. */
final class Fields {
    private static final int LONGEST_NUMBER = 64;

    private final Map<?, ?> values;

    private Fields(Map<?, ?> values) {
        this.values = values;
    }

    boolean has(String key) {
        return values.get(key) != null;
    }

    String text(String key) {
        return asText(get(key));
    }

    String textOrEmpty(String key) {
        return has(key) ? text(key) : "";
    }

    long whole(String key) {
        return asWhole(get(key));
    }

    long wholeOrZero(String key) {
        return has(key) ? whole(key) : 0;
    }

    /** A whole number that cannot be negative. */
    long count(String key) {
        return asCount(get(key));
    }

    int small(String key) {
        return asSmall(get(key));
    }

    double number(String key) {
        Object value = get(key);
        double number = value instanceof Number n ? n.doubleValue() : Double.parseDouble(asText(value));
        if (!Double.isFinite(number)) throw new IllegalArgumentException(key + " is not a finite number");
        return number;
    }

    boolean flag(String key) {
        return get(key).equals(true);
    }

    <E extends Enum<E>> E choice(String key, Class<E> type) {
        return Enum.valueOf(type, text(key).toUpperCase(Locale.ROOT));
    }

    Fields object(String key) {
        return asObject(get(key));
    }

    /** The list, or an empty one when the field is absent. */
    List<?> list(String key) {
        if ((has(key) ? get(key) : List.of()) instanceof List<?> list) return list;
        throw new IllegalArgumentException(key + " is not a list");
    }

    /** A flat list of rows, each of so many items. */
    List<?> rows(String key, int width) {
        List<?> items = list(key);
        if (items.size() % width != 0) throw new IllegalArgumentException(key + " ends in mid-row");
        return items;
    }

    static Fields asObject(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) return new Fields(map);
        throw new IllegalArgumentException("an object was expected");
    }

    static String asText(Object value) {
        if (value instanceof String text) return Limits.checked(text);
        throw new IllegalArgumentException("text was expected");
    }

    /** Unsigned 64-bit numbers that wrapped below zero come back negative. */
    static long asWhole(Object value) {
        if (value instanceof Long || value instanceof Integer) return ((Number) value).longValue();
        String text = value instanceof Number ? value.toString() : asText(value).strip();
        try {
            return text.startsWith("-") ? Long.parseLong(text) : Long.parseUnsignedLong(text);
        } catch (NumberFormatException e) {
            return fromDecimal(text);
        }
    }

    static long asCount(Object value) {
        long count = asWhole(value);
        if (count < 0) throw new IllegalArgumentException("a count is negative");
        return count;
    }

    static int asSmall(Object value) {
        long whole = asWhole(value);
        if (whole != (int) whole) throw new IllegalArgumentException("a number is too large");
        return (int) whole;
    }

    /** Tools such as jq rewrite large integers as 1e+18. */
    private static long fromDecimal(String text) {
        try {
            if (text.length() > LONGEST_NUMBER) throw new ArithmeticException();
            return new BigDecimal(text).longValueExact();
        } catch (ArithmeticException | NumberFormatException e) {
            throw new IllegalArgumentException("a whole number was expected", e);
        }
    }

    private Object get(String key) {
        Object value = values.get(key);
        if (value == null) throw new IllegalArgumentException(key + " is missing");
        return value;
    }
}
