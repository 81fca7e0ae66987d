package causal.experiments.cli;

import causal.core.RegexSize;
import causal.core.UserError;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.function.Predicate;

/** Compiles users' regular expressions, so that a bad one is refused before the program starts. */
final class UserRegex {
    private UserRegex() {}

    /** Tells whether the expression is found in a text. */
    static Predicate<String> compile(Value regex) {
        RegexSize.check(regex.text(), regex.origin());
        try {
            Pattern pattern = Pattern.compile(regex.text());
            return text -> pattern.matcher(text).find();
        } catch (PatternSyntaxException e) {
            boolean unsupported = regex.text().matches("(?s).*(\\(\\?<?[=!]|\\\\[1-9]).*");
            throw new UserError(
                    Text.quoted(regex.text()) + " in " + regex.origin() + " is not a valid regular expression: "
                            + e.getDescription() + ".",
                    unsupported
                            ? "Look-arounds and back-references are not supported; leave code out with -FE, -SE or -BE."
                            : "Write .* for any text, and put \\ before a literal ( ) [ ] { } + * ? or |.");
        }
    }
}
