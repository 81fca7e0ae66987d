import causal.progress.Progress;

final class Marks {
    public static void main(String[] args) {
        for (int batch = 0; batch < 10; batch++) {
            try (var open = Progress.scope("batch")) {
                for (int item = 0; item < 3; item++) Progress.visit("item");
            }
        }
    }
}
