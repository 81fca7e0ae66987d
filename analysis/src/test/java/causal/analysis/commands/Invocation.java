package causal.analysis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;

/** What one of the commands did, run in this process. */
record Invocation(int status, String out, String err) {
    static Invocation of(Object command, Object... words) {
        var out = new StringWriter();
        var err = new StringWriter();
        int status = Commands.of(command)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Arrays.stream(words).map(String::valueOf).toArray(String[]::new));
        return new Invocation(status, out.toString(), err.toString());
    }

    /** Runs the report, and fails the test unless it succeeds. */
    static Invocation report(Object... words) {
        Invocation result = of(new ReportCommand(), words);
        assertThat(result.status).as(result.err).isZero();
        return result;
    }

    /** Standard output without its line breaks and padding. */
    String prose() {
        return out.replaceAll("\\s+", " ");
    }

    List<CSVRecord> csv() throws IOException {
        return CSVFormat.RFC4180
                .builder()
                .setHeader()
                .get()
                .parse(new StringReader(out))
                .getRecords();
    }

    /** Each scalar of the JSON by its pointer, such as /rankings/0/point. */
    Map<String, String> json() throws IOException {
        Map<String, String> values = new LinkedHashMap<>();
        try (JsonParser parser = new JsonFactory().createParser(out)) {
            for (var token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isScalarValue())
                    values.put(parser.getParsingContext().pathAsPointer().toString(), parser.getText());
            }
        }
        return values;
    }
}
