package causal.distribution;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** A command's help as roff. picocli's own generator writes AsciiDoc, which takes Ruby to convert. */
final class ManPage {
    private final StringBuilder roff = new StringBuilder();

    private ManPage() {}

    static String of(CommandSpec command, String version, List<String> family) {
        Help help = new Help(command, Help.defaultColorScheme(Help.Ansi.OFF));
        String description = plain(command.usageMessage().description()).formatted();
        String header = plain(command.usageMessage().header()).formatted();
        String summary = (header.isBlank() ? description : header).split("\\.(\\s|$)", 2)[0];
        ManPage page = new ManPage();
        page.request(".TH %s 1 \"\" \"rocprof-sys-causal %s\""
                .formatted(command.name().toUpperCase(Locale.ROOT), version));
        page.request(".nh\n.ad l\n.SH NAME");
        page.text(command.name() + " - " + summary.replace('\n', ' '));
        page.request(".SH SYNOPSIS");
        page.text(help.synopsis(0).replaceAll("\\s+", " "));
        page.request(".SH DESCRIPTION");
        description.strip().lines().forEach(page::described);
        page.request(".SH OPTIONS");
        command.positionalParameters().stream()
                .filter(parameter -> !parameter.hidden())
                .forEach(parameter -> page.entry(parameter.paramLabel(), parameter));
        command.options().stream()
                .filter(option -> !option.hidden())
                .forEach(option -> page.entry(usage(option), option));
        if (!help.footer().isBlank()) {
            page.request(".SH NOTES");
            plain(command.usageMessage().footer()).formatted().lines().forEach(page::indented);
        }
        page.request(".SH \"SEE ALSO\"");
        page.text(family.stream()
                .filter(name -> !name.equals(command.name()))
                .map(name -> name + "(1)")
                .collect(Collectors.joining(", ")));
        return page.roff.toString();
    }

    /** Help text without picocli's styles. */
    static String plain(String[] lines) {
        return Help.Ansi.OFF.string(String.join("\n", lines));
    }

    private static String usage(OptionSpec option) {
        String names = String.join(", ", option.names());
        if (option.arity().max() == 0) return names;
        String value = option.paramLabel() + (option.arity().max() > 1 ? "..." : "");
        return names + " " + (option.arity().min() == 0 ? "[" + value + "]" : value);
    }

    private void entry(String usage, ArgSpec argument) {
        request(".TP\n\\fB" + escape(usage) + "\\fR");
        text(plain(argument.description()));
    }

    /** Prose is filled, while an indented line, such as an example, stays a line of its own. */
    private void described(String line) {
        if (line.isBlank() || line.startsWith(" ")) indented(line);
        else text(line);
    }

    private void indented(String line) {
        request(".RS " + (line.length() - line.stripLeading().length()));
        text(line);
        request(line.isBlank() ? ".sp\n.RE" : ".RE");
    }

    private void text(String text) {
        // The zero-width escape keeps a leading dot or quote from being read as a request.
        text.strip().lines().forEach(line -> request(line.isBlank() ? ".sp" : "\\&" + escape(line)));
    }

    private void request(String line) {
        roff.append(line).append('\n');
    }

    private static String escape(String text) {
        return text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq");
    }
}
