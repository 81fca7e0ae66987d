package causal.experiments.code.jvm;

import causal.shim.Layout;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** Adds progress points to class files. It runs in the program's JVM, where the agent calls it through JNI. */
final class Rewriter {
    /** Every class loader, OSGi's too, leaves the names under java to the boot loader. */
    private static final String HOOKS = "java/causal/Hooks";

    private static final String HOOK = "(I)V";

    private Rewriter() {}

    /** The class that the added code calls. The agent binds its methods. */
    static byte[] hooks() {
        var writer = new ClassWriter(0);
        writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL, HOOKS, null, "java/lang/Object", null);
        for (String name : List.of("visit", "begin", "end"))
            writer.visitMethod(Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE, name, HOOK, null, null);
        return writer.toByteArray();
    }

    /** By its names alone. The signature is as in {@code Lcom/acme/Server;}. */
    static boolean mayHold(String signature, String sourceFile, String place) {
        String owner = signature.substring(1, signature.length() - 1);
        int colon = place.lastIndexOf(':');
        return colon < 0
                ? MethodNames.isClassOf(place, owner)
                : MethodNames.isSourceOf(place.substring(0, colon), owner, sourceFile);
    }

    /** Null if the class does not hold the place, which is {@code Class.method} or {@code FILE:LINE}. */
    static byte @Nullable [] rewrite(byte[] file, String place, int kind, int index) {
        var reader = new ClassReader(file);
        int colon = place.lastIndexOf(':');
        if (colon < 0 && !MethodNames.isClassOf(place, reader.getClassName())) return null;
        var type = new ClassNode();
        reader.accept(type, 0);
        boolean changed = colon < 0
                ? addToMethods(type, place, kind, index)
                : MethodNames.isSourceOf(place.substring(0, colon), type.name, type.sourceFile)
                        && addToLine(type, Integer.parseInt(place.substring(colon + 1)), kind, index);
        if (!changed) return null;
        var writer = new ClassWriter(reader, 0);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static boolean addToMethods(ClassNode type, String place, int kind, int index) {
        boolean changed = false;
        for (MethodNode method : type.methods) {
            if (!MethodNames.isMethodOf(place, method.name, method.desc) || !doesTheWork(method)) continue;
            if (kind == Layout.PLACE_CALL) time(type, method, index);
            method.instructions.insert(hook(kind, index));
            method.maxStack++;
            changed = true;
        }
        return changed;
    }

    /** Bridges and Scala's static forwarders only call the method of the same name, which counts. */
    private static boolean doesTheWork(MethodNode method) {
        if (method.instructions.size() == 0 || (method.access & Opcodes.ACC_BRIDGE) != 0) return false;
        return !((method.access & Opcodes.ACC_STATIC) != 0
                && instructionFrom(method.instructions.getFirst()) instanceof FieldInsnNode field
                && field.name.equals("MODULE$"));
    }

    private static void time(ClassNode type, MethodNode method, int index) {
        if (method.name.equals("<init>")) throw new IllegalArgumentException("a constructor cannot be timed");
        InsnList code = method.instructions;
        for (AbstractInsnNode each : code.toArray()) {
            if (each.getOpcode() >= Opcodes.IRETURN && each.getOpcode() <= Opcodes.RETURN)
                code.insertBefore(each, hook(Layout.PLACE_END, index));
        }
        var start = new LabelNode();
        var thrown = new LabelNode();
        code.insert(start);
        code.add(thrown);
        if ((type.version & 0xffff) >= Opcodes.V1_6)
            code.add(new FrameNode(Opcodes.F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"}));
        code.add(hook(Layout.PLACE_END, index));
        code.add(new InsnNode(Opcodes.ATHROW));
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, thrown, thrown, null));
        method.maxStack = Math.max(method.maxStack, 1);
    }

    /** The line's first code in each method counts; a lambda's only where the line has no other. */
    private static boolean addToLine(ClassNode type, int line, int kind, int index) {
        var plain = new ArrayList<MethodNode>();
        var synthetic = new ArrayList<MethodNode>();
        for (MethodNode method : type.methods) {
            if (doesTheWork(method) && startOf(line, method) != null)
                ((method.access & Opcodes.ACC_SYNTHETIC) == 0 ? plain : synthetic).add(method);
        }
        for (MethodNode method : plain.isEmpty() ? synthetic : plain) {
            AbstractInsnNode first = startOf(line, method);
            // Stack frames refer to a new object by the label just before its instruction.
            if (first != null && first.getOpcode() == Opcodes.NEW) method.instructions.insert(first, hook(kind, index));
            else method.instructions.insertBefore(first, hook(kind, index));
            method.maxStack++;
        }
        return !plain.isEmpty() || !synthetic.isEmpty();
    }

    private static @Nullable AbstractInsnNode startOf(int line, MethodNode method) {
        for (AbstractInsnNode each : method.instructions) {
            if (each instanceof LineNumberNode number && number.line == line) return instructionFrom(each);
        }
        return null;
    }

    private static @Nullable AbstractInsnNode instructionFrom(AbstractInsnNode node) {
        AbstractInsnNode next = node;
        while (next != null && next.getOpcode() < 0) next = next.getNext();
        return next;
    }

    private static InsnList hook(int kind, int index) {
        String name = kind == Layout.PLACE_VISIT ? "visit" : kind == Layout.PLACE_END ? "end" : "begin";
        var code = new InsnList();
        code.add(new IntInsnNode(Opcodes.SIPUSH, index));
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, HOOKS, name, HOOK));
        return code;
    }
}
