package causal.analysis.formats.page;

import causal.analysis.estimation.Estimate;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Ranking;
import causal.analysis.views.Highlights;
import causal.analysis.views.Outcome;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.analysis.views.Wording;
import causal.core.TerminalText;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** What the page shows without JavaScript, as in a mail program's preview: the headline and the first rows. */
final class PlainPage {
    private static final int ROWS = 10;

    private final Report report;
    private final XMLStreamWriter xml;

    private PlainPage(Report report, XMLStreamWriter xml) {
        this.report = report;
        this.xml = xml;
    }

    static void write(Report report, Writer out) throws IOException {
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
            new PlainPage(report, xml).writeAll();
            xml.flush();
        } catch (XMLStreamException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
    }

    private void writeAll() throws XMLStreamException {
        if (report.metrics().isEmpty()) {
            element("h2", Wording.NO_EXPERIMENTS);
        } else {
            writeRanking(report.ranking(report.metrics().get(PageData.firstMetric(report))));
        }
        for (String note : report.notes()) element("p", note);
    }

    private void writeRanking(Ranking ranking) throws XMLStreamException {
        element("p", report.title(ranking.metric()) + ": " + Wording.baseline(ranking));
        element("h2", report.headline(ranking.metric()));
        xml.writeStartElement("table");
        row("th", List.of("Location", "Gain (95 % interval)", "Verdict"));
        for (Finding finding : Highlights.first(ranking, ROWS)) {
            Estimate gain = finding.gain();
            row(
                    "td",
                    List.of(
                            report.names().brief(finding.location()),
                            gain == null ? "?" : Units.gainWithInterval(gain),
                            Outcome.withVerdict(ranking, finding)));
        }
        xml.writeEndElement();
        for (String warning : ranking.warnings()) element("p", warning);
    }

    private void row(String cell, List<String> texts) throws XMLStreamException {
        xml.writeStartElement("tr");
        for (String text : texts) element(cell, text);
        xml.writeEndElement();
    }

    private void element(String name, String text) throws XMLStreamException {
        xml.writeStartElement(name);
        xml.writeCharacters(TerminalText.inert(text.replace('\n', ' ')));
        xml.writeEndElement();
    }
}
