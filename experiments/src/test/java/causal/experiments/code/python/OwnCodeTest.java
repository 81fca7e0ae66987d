package causal.experiments.code.python;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnCodeTest {
    @ParameterizedTest
    @CsvSource({
        "python3 app.py, /home/me/shop/cart.py, true",
        "python3 app.py, /home/me/venv/lib/python3.12/site-packages/numpy/lib.py, false",
        "python3 app.py, /opt/conda/lib/python3.14t/json/encoder.py, false",
        "python3 app.py, <string>, false",
        "python3 app.py, <frozen importlib._bootstrap>, false",
        "python3 -c pass, <string>, true",
        "python3 -X dev -Bc pass, <string>, true",
        "python3 -m black src, /usr/lib/python3/dist-packages/black/lines.py, true",
        "python3 -m json.tool, /usr/lib/python3.11/json/tool.py, false",
        "python3 /usr/bin/mypy src, /usr/lib/python3/dist-packages/mypy/main.py, true",
        "python3 /usr/bin/gunicorn -b localhost:80 shop.wsgi:app, /usr/lib/python3/dist-packages/shop/cart.py, true",
        "python3 /usr/bin/gunicorn shop.wsgi:app, /usr/lib/python3/dist-packages/gunicorn/app.py, false",
        "python3 -m uvicorn shop:make(), /usr/lib/python3/dist-packages/uvicorn/main.py, false",
        "python3 -W, /usr/lib/python3/dist-packages/shop/cart.py, false"
    })
    void theCommandSaysWhichInstalledPackageIsTheUsers(String command, String file, boolean isOwn) {
        var ownCode = new OwnCode(List.of(List.of(command.split(" ", -1))));
        assertThat(ownCode.holds(file, new PythonNames().module(file))).isEqualTo(isOwn);
    }
}
