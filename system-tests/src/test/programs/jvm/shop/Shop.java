package shop;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A program that knows nothing of the profiler: Shop MODE MILLISECONDS. It ends early if a file named "stop" appears, and prints how many orders it handled. */
public final class Shop {
    private static final long K = 6364136223846793005L;
    private static final File STOP = new File("stop");
    private static final Object TILL = new Object();
    private static final AtomicLong handled = new AtomicLong();
    private static final Object[] shelves = new Object[200_000];
    private static long endNanos;
    private static long sink;

    public static void main(String[] args) throws Exception {
        endNanos = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000;
        switch (args[0]) {
            case "compute" -> repeat(Shop::handle);
            case "wait" -> repeat(Shop::doze);
            case "fail" -> repeat(Shop::tryToRefund);
            case "native" -> {
                System.load(System.getProperty("library"));
                repeat(Shop::weigh);
            }
            case "crowd" -> crowd(Executors.newFixedThreadPool(4));
            case "virtual" -> crowd((ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
            case "queue" -> {
                new Thread(Shop::serveAll).start();
                serveAll();
            }
            case "socket" -> talk();
            default -> System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments() + " "
                    + System.getenv("JAVA_TOOL_OPTIONS") + " " + Thread.activeCount());
        }
        System.out.println(handled);
    }

    private static long repeat(Callable<Long> order) throws Exception {
        while (System.nanoTime() < endNanos && !STOP.exists()) {
            sink = order.call();
            handled.incrementAndGet();
        }
        return sink;
    }

    private static long handle() {
        long x = sink;
        for (int n = 1000; n > 0; n--) x = price(parse(x));
        return x; // done
    }

    private static long parse(long x) {
        for (int n = 100; n > 0; n--) x = x * K ^ n; // a quarter
        return x;
    }

    private static long price(long x) {
        for (int n = 300; n > 0; n--) x = x * K ^ n; // three quarters
        return x;
    }

    private static long doze() throws InterruptedException {
        Thread.sleep(2); // sleeps
        LockSupport.parkNanos(2_000_000); // parks
        synchronized (TILL) {
            TILL.wait(2); // waits
        }
        return 0;
    }

    private static long tryToRefund() throws InterruptedException {
        try {
            return refund(handled.get());
        } catch (IllegalStateException e) {
            return 0;
        }
    }

    private static long refund(long order) throws InterruptedException {
        Thread.sleep(1);
        if (order % 2 == 0) throw new IllegalStateException(order > 9 ? "late" : "early"); // refuses
        return order;
    }

    private static native long weigh();

    private static void crowd(ExecutorService pool) throws Exception {
        List<Callable<Long>> clerks = new ArrayList<>();
        while (clerks.size() < 4) clerks.add(() -> repeat(Shop::restock));
        for (var clerk : pool.invokeAll(clerks)) clerk.get();
        pool.shutdown();
    }

    private static long restock() {
        int first = (int) (handled.get() * 5000 % shelves.length);
        for (int i = first; i < first + 5000; i++) shelves[i] = new long[16];
        Thread.yield();
        synchronized (TILL) { // queues
            return handle();
        }
    }

    private static void serveAll() {
        while (!STOP.exists()) serve();
    }

    private static void serve() {
        sink = handle();
        synchronized (TILL) {
            for (int i = 0; i < 5; i++) sink = handle();
        }
        LockSupport.parkNanos(100_000);
    }

    private static void talk() throws Exception {
        var address = UnixDomainSocketAddress.of("shop.socket");
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
                var client = SocketChannel.open(address);
                var served = server.accept();
                var selector = Selector.open()) {
            served.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            ExecutorService pool = Executors.newSingleThreadExecutor();
            pool.submit(() -> {
                for (var byte1 = ByteBuffer.allocate(1); ; served.write(byte1.flip())) {
                    selector.select();
                    selector.selectedKeys().clear();
                    if (served.read(byte1.clear()) > 0) sink = handle();
                }
            });
            repeat(() -> (long) client.write(ByteBuffer.allocate(1)) + client.read(ByteBuffer.allocate(1))); // asks
            pool.shutdownNow();
        } finally {
            Files.delete(address.getPath());
        }
    }
}
