import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;

/** Transfers between accounts in H2, on four threads. Each line of input asks for so many seconds of them. */
public final class Bank {
    private static final String URL = "jdbc:h2:mem:bank;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000";
    private static final int ACCOUNTS = 10_000;
    private static final int THREADS = 4;

    private final Connection connection = DriverManager.getConnection(URL);
    private final PreparedStatement change =
            connection.prepareStatement("update account set balance = balance + ? where id = ?");
    private final PreparedStatement review =
            connection.prepareStatement("select sum(balance) from account where id between ? and ?");

    private Bank() throws SQLException {
        connection.setAutoCommit(false);
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        try (Connection setup = DriverManager.getConnection(URL);
                Statement statement = setup.createStatement()) {
            statement.execute("create table account(id int primary key, balance bigint)"
                    + " as select x, 0 from system_range(1, " + ACCOUNTS + ")");
            List<Bank> tellers = new ArrayList<>();
            while (tellers.size() < THREADS) tellers.add(new Bank());
            var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String seconds; (seconds = input.readLine()) != null; ) {
                System.out.println(work(pool, tellers, System.nanoTime() + (long) (Double.parseDouble(seconds) * 1e9)));
            }
            ResultSet total = statement.executeQuery("select sum(balance) from account");
            if (!total.next() || total.getLong(1) != 0) throw new IllegalStateException("money was lost");
        } finally {
            pool.shutdown();
        }
    }

    private static long work(ExecutorService pool, List<Bank> tellers, long endNanos) throws Exception {
        List<Callable<Long>> shifts = new ArrayList<>();
        for (Bank teller : tellers) shifts.add(() -> teller.transferUntil(endNanos));
        long transfers = 0;
        for (Future<Long> shift : pool.invokeAll(shifts)) transfers += shift.get();
        return transfers;
    }

    private long transferUntil(long endNanos) throws SQLException {
        long transfers = 0;
        for (; System.nanoTime() < endNanos; transfers++) transfer();
        return transfers;
    }

    private void transfer() throws SQLException {
        int from = ThreadLocalRandom.current().nextInt(1, ACCOUNTS);
        add(from, -1);
        add(ThreadLocalRandom.current().nextInt(from + 1, ACCOUNTS + 1), 1);
        review.setInt(1, from);
        review.setInt(2, from + 50);
        review.executeQuery().close();
        connection.commit();
    }

    private void add(int account, int amount) throws SQLException {
        change.setInt(1, amount);
        change.setInt(2, account);
        change.executeUpdate();
    }
}
