/* Two threads query a database each, until a file named "stop" appears. */
#include <coz.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

static void execute(sqlite3 *database, const char *statement) {
    if (sqlite3_exec(database, statement, NULL, NULL, NULL) != SQLITE_OK) abort();
}

static void *query(void *unused) {
    sqlite3 *database;
    if (sqlite3_open(":memory:", &database) != SQLITE_OK) abort();
    execute(database, "create table stock (item integer primary key, shelf, amount);"
                      "with recursive n(i) as (values(1) union all select i + 1 from n where i < 2000)"
                      "insert into stock select i, i % 37, i * i % 101 from n");
    while (access("stop", F_OK) != 0) {
        execute(database, "update stock set amount = amount + 1 where item % 50 = 0;"
                          "select shelf, sum(amount) from stock group by shelf order by 2");
        COZ_PROGRESS_NAMED("query");
    }
    sqlite3_close(database);
    return unused;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, query, NULL);
    query(NULL);
    return pthread_join(other, NULL);
}
