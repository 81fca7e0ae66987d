package causal.experiments.cli;

import causal.core.TerminalText;
import causal.core.UserError;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.XmlStreamReader;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads a config file in AMD's XML form, under any root element. */
final class XmlConfig extends DefaultHandler {
    private static final int NESTING = 64;
    private static final String FORM = "Nest <timemory_xml>, <rocprofiler-systems>, <settings>, <NAME> and <value>.";

    private final List<String> open = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();
    private final String file;
    private final Config config;
    private @Nullable Locator locator;
    private int nameLine;
    private boolean found;

    private XmlConfig(String file, Config config) {
        this.file = file;
        this.config = config;
    }

    static void read(byte[] bytes, String file, Config config) {
        String content = declaredText(bytes, file).strip();
        var handler = new XmlConfig(file, config);
        try {
            SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
            // Without a document type there are no entities, which could name other files or grow without bound.
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            SAXParser parser = factory.newSAXParser();
            parser.setProperty("jdk.xml.maxElementDepth", NESTING);
            parser.parse(new InputSource(new StringReader(content)), handler);
        } catch (SAXException | IOException e) {
            throw new UserError(
                    file + ", line " + handler.line() + " is not valid XML: "
                            + TerminalText.inert(String.valueOf(e.getMessage())),
                    FORM);
        } catch (ParserConfigurationException e) {
            throw new IllegalStateException(e);
        }
        if (!handler.found) throw new UserError(file + " has no <settings>.", FORM);
    }

    /** The parser could decode it too, but would refuse a blank line before the declaration. */
    private static String declaredText(byte[] bytes, String file) {
        try (XmlStreamReader declared =
                XmlStreamReader.builder().setByteArray(bytes).get()) {
            InputStream in = BOMInputStream.builder()
                    .setByteArray(bytes)
                    .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                    .get();
            return IOUtils.toString(new InputStreamReader(
                    in, Charset.forName(declared.getEncoding()).newDecoder()));
        } catch (IOException e) {
            throw new UserError(
                    "cannot read the config file " + file + ": it is not in the encoding that it declares, which is"
                            + " UTF-8 if it names none, or that encoding is unknown.",
                    "Save it as UTF-8, and declare encoding=\"UTF-8\".");
        }
    }

    @Override
    public void setDocumentLocator(Locator given) {
        locator = given;
    }

    @Override
    public void startElement(String uri, String localName, String name, Attributes attributes) {
        open.add(name);
        text.setLength(0);
        found |= isInside(0, "settings");
        if (isInside(1, "settings")) nameLine = line();
    }

    @Override
    public void characters(char[] chars, int start, int length) {
        text.append(chars, start, length);
    }

    @Override
    public void endElement(String uri, String localName, String name) {
        if (isInside(0, "value") && isInside(2, "settings")) {
            config.set(open.get(open.size() - 2), text.toString().strip(), file + ", line " + nameLine);
        }
        open.remove(open.size() - 1);
    }

    private boolean isInside(int levelsUp, String name) {
        return open.size() > levelsUp && open.get(open.size() - 1 - levelsUp).equalsIgnoreCase(name);
    }

    private int line() {
        return locator == null ? 1 : Math.max(1, locator.getLineNumber());
    }
}
