package causal.analysis.formats.page;

import causal.analysis.views.Units;
import causal.core.TerminalText;
import java.io.IOException;
import java.io.Writer;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Draws the few shapes of a figure. Attributes come as names and values in turn. */
final class Svg {
    /** What goes on the canvas. */
    interface Drawing {
        void draw(Svg svg) throws XMLStreamException;
    }

    private final XMLStreamWriter xml;

    private Svg(XMLStreamWriter xml) {
        this.xml = xml;
    }

    static void document(Writer out, int width, int height, Drawing drawing) throws IOException {
        try {
            Svg svg = new Svg(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out));
            svg.xml.writeStartElement("svg");
            svg.xml.writeDefaultNamespace("http://www.w3.org/2000/svg");
            svg.attributes("width", width, "height", height, "viewBox", "0 0 " + width + " " + height);
            svg.attributes("font-family", "Helvetica, Arial, sans-serif", "font-size", 12);
            svg.shape("rect", "width", width, "height", height, "fill", "white");
            drawing.draw(svg);
            svg.xml.writeEndElement();
            svg.xml.flush();
            out.write('\n');
        } catch (XMLStreamException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
    }

    void group(int x, int y, Drawing drawing) throws XMLStreamException {
        xml.writeStartElement("g");
        attributes("transform", "translate(" + x + " " + y + ")");
        drawing.draw(this);
        xml.writeEndElement();
    }

    void shape(String name, Object... attributes) throws XMLStreamException {
        xml.writeEmptyElement(name);
        attributes(attributes);
        xml.writeCharacters("\n");
    }

    void line(double x1, double y1, double x2, double y2, String colour) throws XMLStreamException {
        shape("line", "x1", x1, "y1", y1, "x2", x2, "y2", y2, "stroke", colour);
    }

    void text(double x, double y, String text, Object... attributes) throws XMLStreamException {
        xml.writeStartElement("text");
        attributes("x", x, "y", y);
        attributes(attributes);
        // XML has no way to write these.
        xml.writeCharacters(TerminalText.inert(text).replaceAll("[\\p{Cs}\\uFFFE\\uFFFF]", "\uFFFD"));
        xml.writeEndElement();
        xml.writeCharacters("\n");
    }

    private void attributes(Object... attributes) throws XMLStreamException {
        for (int i = 0; i < attributes.length; i += 2) {
            Object value = attributes[i + 1];
            xml.writeAttribute(
                    attributes[i].toString(),
                    value instanceof Double number ? Units.decimal(number) : value.toString());
        }
    }
}
