package causal.experiments.code.jvm;

import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/** How reports name Java code, and how users may. A class is given by its internal name, with slashes. */
final class MethodNames {
    private MethodNames() {}

    /** As in {@code com.acme.Server.handle(Request, int)}. */
    static String function(String owner, String name, String descriptor) {
        return owner.replace('/', '.') + "." + name + parameters(descriptor);
    }

    /** As in {@code com/acme/Server.java}. */
    static String sourcePath(String owner, String file) {
        return owner.substring(0, owner.lastIndexOf('/') + 1) + file;
    }

    /** Leading packages and outer classes may be left out, and a dot may stand for a dollar sign. */
    static boolean isClassOf(String place, String owner) {
        int dot = withoutParameters(place).lastIndexOf('.');
        return dot > 0 && dotted(owner).endsWith(dotted(place.substring(0, dot)));
    }

    /** Without a parameter list, every overload matches. */
    static boolean isMethodOf(String place, String name, String descriptor) {
        String plain = withoutParameters(place);
        String given = place.substring(plain.length()).replace(" ", "");
        return plain.substring(plain.lastIndexOf('.') + 1).equals(name)
                && (given.isEmpty() || given.equals(parameters(descriptor).replace(" ", "")));
    }

    /** The path may be shorter than the package's, or start with the folders above it. */
    static boolean isSourceOf(String path, String owner, @Nullable String file) {
        if (file == null) return false;
        String own = "/" + sourcePath(owner, file);
        return own.endsWith("/" + path) || path.endsWith(own);
    }

    private static String dotted(String owner) {
        String name = owner.endsWith("$") ? owner.substring(0, owner.length() - 1) : owner;
        return "." + name.replace('/', '.').replace('$', '.');
    }

    private static String withoutParameters(String place) {
        return place.indexOf('(') < 0 ? place : place.substring(0, place.indexOf('('));
    }

    private static String parameters(String descriptor) {
        var list = new StringJoiner(", ", "(", ")");
        for (Type type : Type.getArgumentTypes(descriptor))
            list.add(type.getClassName().substring(type.getClassName().lastIndexOf('.') + 1));
        return list.toString();
    }
}
