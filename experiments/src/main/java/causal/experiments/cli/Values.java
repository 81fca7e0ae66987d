package causal.experiments.cli;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks settings up in order of precedence: flag, environment, config file, default. */
final class Values {
    private final Map<Setting, List<Value>> flags;
    private final Map<String, String> environment;
    private final Map<String, Value> configured;

    Values(Map<Setting, List<Value>> flags, Map<String, String> environment, Map<String, Value> configured) {
        this.flags = flags;
        this.environment = environment;
        this.configured = configured;
    }

    /** Throws for the first value in force that its setting cannot take. */
    void validate() {
        for (Setting setting : Setting.values()) given(setting);
    }

    /** The words of the flag, or else the one value from elsewhere, or else none. */
    List<Value> given(Setting setting) {
        List<Value> values = fromFlag(setting);
        if (values.isEmpty()) {
            String inherited = environment.getOrDefault(setting.variable, "");
            Value value = inherited.isBlank() ? configured.get(setting.key()) : new Value(inherited, setting.variable);
            if (value != null && !value.text().isBlank())
                values = setting.isListOfPlaces() ? places(value) : List.of(value);
        }
        for (Value value : values) {
            if (!setting.type.valid().test(value.text())) throw value.invalid("Give " + setting.type.expected() + ".");
        }
        return values;
    }

    private static List<Value> places(Value list) {
        return Text.split(list.text(), ";").stream()
                .map(place -> new Value(place.strip(), list.origin()))
                .toList();
    }

    List<Value> fromFlag(Setting setting) {
        List<Value> values = flags.getOrDefault(setting, List.of());
        // An empty word among several groups is a run without that scope.
        return values.size() == 1 && values.get(0).text().isEmpty() ? List.of() : values;
    }

    boolean isGiven(Setting setting) {
        return !given(setting).isEmpty();
    }

    Value value(Setting setting) {
        List<Value> values = given(setting);
        return values.isEmpty() ? new Value(setting.standard, setting.variable) : values.get(0);
    }

    List<String> texts(Setting setting) {
        return given(setting).stream().map(Value::text).toList();
    }

    String text(Setting setting) {
        return value(setting).text();
    }

    String choice(Setting setting) {
        return Type.word(text(setting));
    }

    boolean isOn(Setting setting) {
        return Type.isTrue(text(setting));
    }

    int integer(Setting setting) {
        return Integer.parseInt(text(setting).strip());
    }

    double seconds(Setting setting) {
        return Math.max(0, Double.parseDouble(text(setting)));
    }

    String variable(String name) {
        return environment.getOrDefault(name, "");
    }

    /** Any setting by the name of its variable, those without effect included. */
    String byName(String name) {
        Optional<Setting> setting = Setting.ofVariable(name);
        if (setting.isPresent()) return text(setting.get());
        Value value = configured.get(name);
        return environment.getOrDefault(name, value == null ? "" : value.text());
    }
}
