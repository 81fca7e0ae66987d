package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Names that are not UTF-8, from the command line to the report. Java cannot pass them, so a script does. */
class RawNamesTest {
    @TempDir
    Path folder;

    @Test
    void latin1NamesStayDistinctAndIntact() throws IOException {
        Files.writeString(folder.resolve("main.c"), """
                #include <coz.h>
                #include <unistd.h>
                int main(void) {
                    while (access("stop", F_OK) != 0) {
                        for (volatile int i = 0; i < 200000; i++) {} /* the work */
                        COZ_PROGRESS_NAMED("p\\344");
                        COZ_PROGRESS_NAMED("p\\366");
                    }
                }
                """);
        String script = """
                set -e; n=$'\\xf6'
                mkdir $n; cd $n; cp ../main.c $n.c
                gcc -g -I"$3/include" $n.c -o app$n -ldl
                echo 'ROCPROFSYS_CAUSAL_DELAY = 0' >$n.cfg
                ROCPROFSYS_OUTPUT_PATH=out$n "$1" -c $n.cfg -o run$n -- ./app$n &
                until [ "$(grep -cs '"type":"experiment"' out$n/causal/run$n.jsonl)" -gt 8 ]; do kill -0 $!; sleep 0.1; done
                touch stop; wait $!
                test -s out$n/causal/run$n.coz
                "$2" out$n/causal/run$n.jsonl -o page$n.html; grep -q 'the work' page$n.html
                "$2" --format csv
                "$2" --format json
                """;
        Command.Result result = new Command(
                        folder, "bash", "-c", script, "bash", Product.LAUNCHER, Product.REPORT, Product.STAGE)
                .succeed();
        assertThat(result.out()).contains("/\\xF6/\\xF6.c:5", "the work", "p\\uEFE4", "p\\uEFF6");
        assertThat(result.err()).doesNotContain("\uFFFD");
    }
}
