package causal.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class NativeTextTest {
    @Property
    void anyBytesComeBackEvenThroughAUtf8File(@ForAll byte[] bytes) {
        String stored = new String(NativeText.of(bytes).getBytes(UTF_8), UTF_8);
        assertThat(NativeText.bytes(stored)).isEqualTo(bytes);
    }

    @Test
    void aByteAndTheCharacterThatStandsForItStayDistinct() {
        String raw = NativeText.of(new byte[] {(byte) 0xF6});
        assertThat(TerminalText.inert(raw)).isEqualTo("\\xF6");
        assertThat(NativeText.bytes(NativeText.of(raw.getBytes(UTF_8)))).isEqualTo(raw.getBytes(UTF_8));
        assertThat(NativeText.of("größe 😀 \uFFFD".getBytes(UTF_8))).isEqualTo("größe 😀 \uFFFD");
    }

    @Test
    void aPathKeepsItsBytes() {
        for (String folder : new String[] {"/", "", "../"}) {
            String text = NativeText.of((folder + "größe/../a+b %41").getBytes(ISO_8859_1));
            Path path = NativePaths.of(text);
            assertThat(path.toUri().getRawPath()).endsWith("/gr%F6%DFe/../a+b%20%2541");
            assertThat(NativePaths.text(path)).isEqualTo(text);
        }
    }
}
