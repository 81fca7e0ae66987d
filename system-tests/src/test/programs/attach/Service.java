import causal.progress.Progress;
import java.nio.file.Files;
import java.nio.file.Path;

/** Works until the file "stop" appears. */
public class Service {
    static volatile long sink;

    static void step() {
        long x = sink | 1;
        for (int i = 0; i < 500_000; i++) x = x * 6364136223846793005L + (x >>> 7); // step
        sink = x;
    }

    static void round() {
        step();
        step();
        Progress.visit("mark");
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 200; i++) round();
        Files.createFile(Path.of("ready"));
        while (!Files.exists(Path.of("stop"))) round();
        System.out.println("unharmed");
    }
}
