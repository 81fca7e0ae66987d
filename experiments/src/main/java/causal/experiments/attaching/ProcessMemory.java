package causal.experiments.attaching;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Another process's memory, through proc_pid_mem(5). An address that is not mapped gives an UncheckedIOException. */
final class ProcessMemory implements AutoCloseable {
    private final RandomAccessFile file;

    ProcessMemory(int pid) throws IOException {
        file = new RandomAccessFile("/proc/" + pid + "/mem", "rw");
    }

    static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    }

    static byte[] bytesOf(ByteBuffer buffer) {
        byte[] all = new byte[buffer.capacity()];
        buffer.get(0, all);
        return all;
    }

    ByteBuffer read(long address, int bytes) {
        byte[] found = new byte[bytes];
        try {
            file.seek(address);
            file.readFully(found);
            return ByteBuffer.wrap(found).order(ByteOrder.nativeOrder());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int intAt(long address) {
        return read(address, Integer.BYTES).getInt();
    }

    void write(long address, byte[] bytes) {
        try {
            file.seek(address);
            file.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
