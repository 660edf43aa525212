package tools;

import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * {@code FAULT PREFIX IN OUT}: plants a translator's typical fault in the classes with a prefix.
 */
public final class Sabotage {
  /** No translator's fault: dex does not keep the order of the source, so a phone has this too. */
  private static final Comparator<FieldNode> DEX_FIELD_ORDER =
      Comparator.comparing((FieldNode field) -> (field.access & Opcodes.ACC_STATIC) == 0)
          .thenComparing(field -> field.name);

  private Sabotage() {}

  public static void main(String[] arguments) throws IOException {
    try (ZipFile in = new ZipFile(arguments[2]);
        ZipOutputStream out = new ZipOutputStream(new FileOutputStream(arguments[3]))) {
      for (ZipEntry entry : Collections.list(in.entries())) {
        byte[] content = in.getInputStream(entry).readAllBytes();
        if (entry.getName().startsWith(arguments[1]) && entry.getName().endsWith(".class")) {
          ClassNode type = new ClassNode();
          new ClassReader(content).accept(type, 0);
          if (arguments[0].equals("dex-field-order")) {
            type.fields.sort(DEX_FIELD_ORDER);
          }
          type.methods.forEach(method -> plant(arguments[0], method));
          ClassWriter writer = new ClassWriter(0);
          type.accept(writer);
          content = writer.toByteArray();
        }
        out.putNextEntry(new ZipEntry(entry.getName()));
        out.write(content);
      }
    }
  }

  private static void plant(String fault, MethodNode method) {
    switch (fault) {
      case "handler-order" -> Collections.reverse(method.tryCatchBlocks);
      case "no-annotations" -> method.visibleAnnotations = null;
      case "small-stack" -> method.maxStack = 1;
      default -> {
        for (AbstractInsnNode node : method.instructions.toArray()) {
          plant(fault, method, node);
        }
      }
    }
  }

  private static void plant(String fault, MethodNode method, AbstractInsnNode node) {
    int opcode = node.getOpcode();
    if (fault.equals("swapped-comparison") && opcode == Opcodes.IF_ICMPGT) {
      ((JumpInsnNode) node).setOpcode(Opcodes.IF_ICMPLT);
    } else if (fault.equals("swapped-comparison") && opcode == Opcodes.IF_ICMPLE) {
      ((JumpInsnNode) node).setOpcode(Opcodes.IF_ICMPGE);
    } else if (fault.equals("nan-bias") && opcode == Opcodes.FCMPG) {
      method.instructions.set(node, new InsnNode(Opcodes.FCMPL));
    } else if (fault.equals("int-for-float") && opcode == Opcodes.FALOAD) {
      method.instructions.set(node, new InsnNode(Opcodes.IALOAD));
    } else if (fault.equals("shifted-lines") && node instanceof LineNumberNode line) {
      line.line++;
    }
  }
}
