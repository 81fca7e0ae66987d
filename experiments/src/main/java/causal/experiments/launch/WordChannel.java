package causal.experiments.launch;

import causal.core.NativeText;
import causal.experiments.system.LocalSocket;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** A message is a count and that many words, each ended by a NUL. Words are {@link NativeText}, so they return unchanged. */
public record WordChannel(InputStream in, OutputStream out) {
    public static WordChannel over(LocalSocket socket) {
        return new WordChannel(socket.in(), socket.out());
    }

    public void send(List<String> message) throws IOException {
        var text = new StringBuilder().append(message.size()).append('\0');
        for (String word : message) text.append(word.replace('\0', ' ')).append('\0');
        out.write(NativeText.bytes(text.toString()));
    }

    public List<String> receive() throws IOException {
        var message = new ArrayList<String>();
        for (int count = Integer.parseInt(receiveWord()); count > 0; count--) message.add(receiveWord());
        return message;
    }

    private String receiveWord() throws IOException {
        var word = new ByteArrayOutputStream();
        for (int next = in.read(); next != 0; next = in.read()) {
            if (next < 0) throw new EOFException("the other side has gone");
            word.write(next);
        }
        return NativeText.of(word.toByteArray());
    }
}
