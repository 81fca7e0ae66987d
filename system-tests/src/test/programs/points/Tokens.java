import causal.progress.Progress;

/** Finishes two requests, one of them on another thread. */
final class Tokens {
    public static void main(String[] args) throws InterruptedException {
        long first = Progress.start("request");
        long second = Progress.start("request");
        var finisher = new Thread(() -> Progress.finish("request", second));
        finisher.start();
        finisher.join();
        Progress.finish("request", first);
        System.out.println(first != 0 ? "token" : "none");
    }
}
