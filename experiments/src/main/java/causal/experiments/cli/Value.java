package causal.experiments.cli;

import causal.core.UserError;

/**
 * What the user gave for a setting.
 *
 * @param origin where, in the words of a message: a flag, a variable, or a name with its file and line
 */
record Value(String text, String origin) {
    UserError invalid(String remedy) {
        return new UserError(Text.quoted(text) + " is not valid for " + origin + ".", remedy);
    }
}
