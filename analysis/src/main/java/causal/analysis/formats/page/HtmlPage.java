package causal.analysis.formats.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import causal.analysis.views.Report;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One file that works offline: the template, with its styles, scripts and the report's JSON set into it. */
public final class HtmlPage {
    private static final Pattern SLOT = Pattern.compile("\\{\\{([\\w./-]+)}}");

    private HtmlPage() {}

    public static void write(Report report, boolean light, Writer out) throws IOException {
        String template = resource("page.html");
        Matcher slot = SLOT.matcher(template);
        int written = 0;
        while (slot.find()) {
            out.write(template, written, slot.start() - written);
            switch (slot.group(1)) {
                case "data" -> new PageData(report, out).write(light);
                case "plain" -> PlainPage.write(report, out);
                default -> out.write(resource(slot.group(1)));
            }
            written = slot.end();
        }
        out.write(template.substring(written));
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = HtmlPage.class.getResourceAsStream(name)) {
            if (in == null) throw new IllegalStateException("the build left out the page's " + name);
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
