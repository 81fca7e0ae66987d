package causal.experiments.cli;

import causal.core.TerminalText;
import causal.core.UserError;
import causal.core.format.FileErrors;
import causal.core.format.TextFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/** What the config files say, a later one overriding an earlier. */
final class Config {
    private static final int LARGEST_FILE_BYTES = 1 << 20;

    private final Map<String, Value> settings = new LinkedHashMap<>();
    private final Map<String, String> exports = new LinkedHashMap<>();
    private final Map<String, String> environment;

    private Config(Map<String, String> environment) {
        this.environment = new HashMap<>(environment);
    }

    static Config read(Map<Setting, List<Value>> flags, Map<String, String> environment, List<String> notes) {
        var config = new Config(environment);
        var before = new Values(flags, environment, Map.of());
        if (before.isOn(Setting.SUPPRESS_CONFIG)) return config;
        for (String file : files(before, environment, notes)) config.readFile(file);
        config.checkNames(new Values(flags, config.environment, config.settings).isOn(Setting.STRICT_CONFIG));
        return config;
    }

    Map<String, Value> settings() {
        return settings;
    }

    /** The variables that the files set for the program. */
    Map<String, String> exports() {
        return exports;
    }

    /** The user's environment with the exports. */
    Map<String, String> environment() {
        return environment;
    }

    void set(String name, String value, String place) {
        String variable = name.toUpperCase(Locale.ROOT);
        settings.put(variable, new Value(value, TerminalText.inert(variable) + " (" + place + ")"));
    }

    void export(String name, String value) {
        if ((name + value).indexOf('\0') >= 0) {
            throw new UserError(
                    "a config file gives " + Text.quoted(name) + " a NUL character.", "Save the file as UTF-8 text.");
        }
        exports.put(name, value);
        environment.put(name, value);
    }

    private static List<String> files(Values before, Map<String, String> environment, List<String> notes) {
        var files = new ArrayList<String>();
        for (String list : before.texts(Setting.CONFIG_FILE)) files.addAll(Text.split(list, ":;"));
        String home = before.variable("HOME");
        files.replaceAll(file -> file.startsWith("~/") ? home + file.substring(1) : file);
        if (!before.fromFlag(Setting.CONFIG_FILE).isEmpty()) return files;
        boolean named = environment.containsKey(Setting.CONFIG_FILE.variable);
        if (!named && !home.isEmpty()) files.addAll(List.of(home + "/.rocprof-sys.cfg", home + "/.rocprof-sys.json"));
        var present = new ArrayList<String>();
        for (String file : files) {
            if (Files.exists(Text.path(file))) present.add(file);
            else if (named) notes.add("the config file " + Text.quoted(file) + " does not exist, and was skipped.");
        }
        return present;
    }

    private void readFile(String file) {
        String shown = TerminalText.inert(file);
        byte[] bytes;
        try (InputStream in = Files.newInputStream(Text.path(file))) {
            bytes = in.readNBytes(LARGEST_FILE_BYTES + 1);
        } catch (IOException e) {
            throw new UserError(
                    "cannot read the config file " + shown + ": " + FileErrors.reason(e) + ".", "Check its path.");
        }
        if (bytes.length > LARGEST_FILE_BYTES) {
            throw new UserError(shown + " is larger than a config file may be (1 MiB).", "Check its path.");
        }
        String ascii = TextFiles.asciiIn(bytes);
        if (ascii.startsWith("<")) XmlConfig.read(bytes, shown, this);
        else if (ascii.startsWith("{")) JsonConfig.read(text(bytes, shown), shown, this);
        else new TextConfig(shown, this).read(text(bytes, shown));
    }

    private static String text(byte[] bytes, String shown) {
        try {
            String text = IOUtils.toString(TextFiles.reader(new ByteArrayInputStream(bytes)));
            if (text.contains("\0")) throw new CharacterCodingException();
            return text;
        } catch (IOException e) {
            throw new UserError(
                    "cannot read the config file " + shown + ": " + FileErrors.reason(e) + ".", TextFiles.CONVERT);
        }
    }

    private void checkNames(boolean strict) {
        settings.forEach((name, value) -> {
            if (Setting.ofKey(name).isPresent() || OtherSettings.contains(name)) return;
            if (strict) {
                throw new UserError(
                        "unknown setting " + value.origin() + ".",
                        "Did you mean " + OtherSettings.nearest(name)
                                + "? To allow unknown names, set ROCPROFSYS_STRICT_CONFIG=false.");
            }
            if (name.matches(Setting.PREFIX + "\\w+") && !environment.containsKey(name)) export(name, value.text());
        });
    }
}
