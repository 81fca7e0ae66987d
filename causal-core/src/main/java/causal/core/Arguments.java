package causal.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;

/**
 * What a profile may know of a command's arguments. Any of them may be a secret, a number or a word that looks like an
 * option included, so none is kept. A fingerprint tells runs apart instead.
 */
public final class Arguments {
    public static final String HIDDEN = "[arguments hidden]";

    private static final String NONE = "none";
    private static final String ALGORITHM = "SHA-256";
    private static final int FINGERPRINT_BYTES = 8;

    private Arguments() {}

    public static List<String> hiddenIn(List<String> command) {
        return command.size() <= 1 ? command : List.of(command.get(0), HIDDEN);
    }

    /** Names the key, then the arguments. Without the key, no guess at a weak password can be checked against it. */
    public static String fingerprint(List<String> command, Supplier<byte[]> usersKey) {
        if (command.size() <= 1) return NONE;
        byte[] key = usersKey.get();
        try {
            // A keyed hash that is cut short cannot be extended, and loading an HMAC would slow every launch.
            MessageDigest hash = MessageDigest.getInstance(ALGORITHM);
            String keyName = brief(hash.digest(key));
            hash.update(key);
            hash.update((byte) 0);
            for (String word : command.subList(1, command.size())) hash.update((word + '\0').getBytes(UTF_8));
            return keyName + ":" + brief(hash.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has " + ALGORITHM, e);
        }
    }

    /** For a run that was recorded with no fingerprint. Guesses can be checked against it, so it is never written. */
    public static String unkeyedFingerprint(List<String> command) {
        return command.size() <= 1
                ? NONE
                : Integer.toHexString(command.subList(1, command.size()).hashCode());
    }

    /** Fingerprints that were made with different keys, or with none, prove nothing. */
    public static boolean surelyDiffer(String one, String other) {
        if (one.equals(NONE)) return other.contains(":");
        int keyEnd = one.indexOf(':') + 1;
        return keyEnd > 0 && !one.equals(other) && (other.equals(NONE) || one.regionMatches(0, other, 0, keyEnd));
    }

    private static String brief(byte[] digest) {
        return HexFormat.of().formatHex(digest, 0, FINGERPRINT_BYTES);
    }
}
