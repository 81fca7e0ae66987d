package causal.experiments.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import causal.core.NativeText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands AMD's placeholders, such as {@code %tag%}. Anything that is none of them stays as it is. */
final class Placeholders {
    private static final String HASH = "_hash";
    private static final Pattern PLACEHOLDER = Pattern.compile("%MAIN%"
            + "|%((?:tag|argv|argt|args|arg\\d{1,6})(?:_hash)?|pid|ppid|pgid|psid|psize|job|rank|size|nid|launch_time)%"
            + "|%(env|cfg)\\{(\\w+)}%|\\$(env|cfg)\\{(\\w+)}|%([mpjrs])");
    private static final List<String> RANK = List.of("SLURM_PROCID", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK");
    private static final List<String> SIZE = List.of("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS");

    private final long launchMillis = System.currentTimeMillis();
    private final Program program;
    private final Values values;
    private final long pid;

    Placeholders(Program program, Values values, long pid) {
        this.program = program;
        this.values = values;
        this.pid = pid;
    }

    String inPath(String text) {
        return expand(text, UnaryOperator.identity());
    }

    String inRegex(String text) {
        return expand(text, Scopes::literal);
    }

    /** The time of the launch in the user's strftime format. */
    String launchTime() {
        ZonedDateTime time = Instant.ofEpochMilli(launchMillis).atZone(zone());
        return Pattern.compile("%([aAbBCdDFhHIjmMRsSTyYzZekl]|p|%)")
                .matcher(values.text(Setting.TIME_FORMAT))
                .replaceAll(match -> switch (match.group(1)) {
                    case "%" -> "%";
                    case "p" -> String.format(Locale.ROOT, "%Tp", time);
                    default -> String.format(Locale.ROOT, "%t" + match.group(1), time);
                });
    }

    private String expand(String text, UnaryOperator<String> escape) {
        return PLACEHOLDER.matcher(text).replaceAll(match -> {
            if (match.group().equals("%MAIN%")) return match.group();
            String value = valueOf(match).replace('/', '_').replaceFirst("^_+", "");
            return Matcher.quoteReplacement(escape.apply(value));
        });
    }

    private String valueOf(MatchResult match) {
        if (match.group(1) != null) return named(match.group(1));
        if (match.group(6) != null) return named(match.group(6));
        int group = match.group(2) != null ? 2 : 4;
        String name = match.group(group + 1);
        return match.group(group).equals("env") ? values.variable(name) : values.byName(name.toUpperCase(Locale.ROOT));
    }

    private String named(String key) {
        if (key.endsWith(HASH)) {
            String plain = key.substring(0, key.length() - HASH.length());
            boolean absent = plain.matches("arg\\d+") && named(plain).isEmpty();
            return absent ? "" : md5(named(plain));
        }
        List<String> words = program.words();
        String arguments = String.join("_", words.subList(1, words.size()));
        return switch (key) {
            case "tag" -> values.isGiven(Setting.JOIN) ? values.text(Setting.JOIN) : program.name();
            case "argv" -> String.join("_", words);
            case "argt" -> words.size() == 1 ? program.name() : program.name() + "_" + arguments;
            case "args" -> arguments;
            case "m" -> named("argt" + HASH);
            case "pid", "p" -> Long.toString(pid);
            case "ppid" -> statField(1);
            case "pgid" -> statField(2);
            case "psid" -> statField(3);
            case "psize" -> Long.toString(siblings());
            case "job", "j" -> firstSet(List.of("SLURM_JOB_ID"), "0");
            case "rank", "r" -> firstSet(RANK, "0");
            case "size", "s" -> firstSet(SIZE, "1");
            case "nid" -> firstSet(RANK, Long.toString(pid));
            case "launch_time" -> launchTime();
            default -> {
                int index = Integer.parseInt(key.substring("arg".length()));
                yield index < words.size() ? words.get(index) : "";
            }
        };
    }

    private String firstSet(List<String> variables, String otherwise) {
        return variables.stream()
                .map(values::variable)
                .filter(value -> !value.isEmpty())
                .findFirst()
                .orElse(otherwise);
    }

    /** Counted from the state, which follows the command's name in parentheses (proc(5)). */
    private String statField(int index) {
        try {
            String stat = Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1);
            return Text.split(stat.substring(stat.lastIndexOf(')') + 1), " ").get(index);
        } catch (IOException e) {
            return "0";
        }
    }

    private long siblings() {
        return ProcessHandle.of(pid)
                .flatMap(ProcessHandle::parent)
                .map(parent -> parent.children().count())
                .orElse(1L);
    }

    /** The driver's own environment is clean, so Java has not seen the user's TZ. */
    private ZoneId zone() {
        try {
            return ZoneId.of(values.variable("TZ").replaceFirst("^:", ""));
        } catch (DateTimeException e) {
            return ZoneId.systemDefault();
        }
    }

    private static String md5(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(NativeText.bytes(text)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
