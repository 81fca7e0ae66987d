package causal.distribution;

import causal.analysis.commands.PlotCommand;
import causal.analysis.commands.PrintCommand;
import causal.analysis.commands.ReportCommand;
import causal.experiments.cli.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Run by the build: writes each command's man page and shell completion from its options. */
public final class Manuals {
    private Manuals() {}

    /** The arguments are the stage and the version. */
    public static void main(String[] args) throws IOException {
        Path share = Path.of(args[0], "share");
        List<CommandLine> commands = List.of(
                new CommandLine(Invocation.spec()),
                new CommandLine(new ReportCommand()),
                new CommandLine(new PlotCommand()),
                new CommandLine(new PrintCommand()));
        List<String> names = commands.stream().map(CommandLine::getCommandName).toList();
        for (CommandLine command : commands) {
            String name = command.getCommandName();
            write(share.resolve("man/man1/" + name + ".1"), ManPage.of(command.getCommandSpec(), args[1], names));
            write(share.resolve("bash-completion/completions/" + name), AutoComplete.bash(name, command));
            write(share.resolve("zsh/site-functions/_" + name), ZshCompletion.of(command.getCommandSpec()));
        }
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
