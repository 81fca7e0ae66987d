package causal.experiments.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessNamesTest {
    @ParameterizedTest
    @CsvSource({
        "java -Xmx1g -jar /opt/shop/orders.jar hunter2, java orders.jar",
        "java -cp classes --add-opens java.base/java.io=ALL-UNNAMED shop.Main hunter2, java shop.Main",
        "java -p mods -m shop/shop.Main, java shop.Main",
        "java @options hunter2, java",
        "python3 -u -W ignore /srv/api.py hunter2, python3 api.py",
        "python3 -m http.server 80, python3 http.server",
        "python3 -c hunter2.py, python3",
        "python3 - hunter2, python3",
        "node --title hunter2 app.js, node",
        "python3, python3"
    })
    void aRuntimeIsNamedWithItsCodeAndNoOtherArgument(String command, String name) {
        List<String> words = List.of(command.split(" "));
        assertThat(ProcessNames.of(words.get(0), words)).isEqualTo(name);
    }
}
