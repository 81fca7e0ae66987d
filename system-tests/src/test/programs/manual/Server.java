import java.io.File;

/** The README's Java program. It works until a file named "stop" appears. */
public final class Server {
    private static volatile long total;

    static void handle() {
        for (int i = 0; i < 100_000; i++) total += i;
    }

    public static void main(String[] args) {
        while (!new File("stop").exists()) handle();
    }
}
