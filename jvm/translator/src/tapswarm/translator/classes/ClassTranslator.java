package tapswarm.translator.classes;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.dexbacked.DexBackedClassDef;
import com.android.tools.smali.dexlib2.dexbacked.DexBackedDexFile;
import com.android.tools.smali.dexlib2.dexbacked.DexBackedMethod;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import com.android.tools.smali.dexlib2.iface.value.EncodedValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import tapswarm.translator.apk.App;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.apk.Names;
import tapswarm.translator.code.MethodBody;
import tapswarm.translator.code.Untranslatable;

/** Turns each of an app's classes into a class file. */
public final class ClassTranslator {
  /** {@code gaps} has a sentence for each method that could not be translated. */
  public record Translated(byte[] classFile, List<String> gaps) {}

  private static final String UNSUPPORTED = "tapswarm/boot/Unsupported";
  private static final int FLAGS =
      ACC_PUBLIC
          | ACC_FINAL
          | ACC_INTERFACE
          | ACC_ABSTRACT
          | ACC_SYNTHETIC
          | ACC_ANNOTATION
          | ACC_ENUM;

  private final App app;
  private final Hierarchy hierarchy;
  private final Annotations annotations;
  private final Nesting nesting;
  private final Set<String> lendingConstructors;

  public ClassTranslator(App app, Hierarchy hierarchy) {
    this.app = app;
    this.hierarchy = hierarchy;
    annotations = new Annotations(hierarchy);
    nesting = new Nesting(app);
    lendingConstructors = App.reading("the table of methods", this::findLendingConstructors);
  }

  /** Shrinkers drop a class's file name, or replace it by a word such as "SourceFile". */
  public static boolean namesSourceFile(String sourceFile) {
    return sourceFile != null && sourceFile.contains(".");
  }

  public Translated translate(String name) {
    return App.reading("the class " + name, () -> translate(name, app.classes().get(name)));
  }

  private Translated translate(String name, DexBackedClassDef definition) {
    SystemAnnotations system = new SystemAnnotations(definition.getAnnotations());
    ClassNode out = declare(name, definition, system);
    List<String> gaps = new ArrayList<>();
    for (DexBackedMethod method : definition.getMethods()) {
      MethodNode copy = Methods.declare(method, system, annotations);
      out.methods.add(copy);
      if ((copy.access & (ACC_ABSTRACT | ACC_NATIVE)) == 0) {
        try {
          if (method.getImplementation() == null) {
            throw new Untranslatable("it has no code");
          }
          boolean addressesAsLines = !namesSourceFile(out.sourceFile);
          new MethodBody(method, hierarchy, addressesAsLines).writeTo(copy);
        } catch (Untranslatable refusal) {
          gaps.add(replaceByThrow(out, copy, refusal.getMessage()));
        }
      }
    }
    Fields.add(definition, hierarchy, out);
    try {
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      out.accept(writer);
      return new Translated(writer.toByteArray(), gaps);
    } catch (ClassTooLargeException | MethodTooLargeException tooLarge) {
      for (MethodNode method : out.methods) {
        if (method.instructions.size() > 0) {
          gaps.add(replaceByThrow(out, method, "its class is larger than the JVM allows"));
        }
      }
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      out.accept(writer);
      return new Translated(writer.toByteArray(), gaps);
    }
  }

  private ClassNode declare(String name, DexBackedClassDef definition, SystemAnnotations system) {
    Hierarchy.Entry entry = hierarchy.find(name);
    int flags =
        (definition.getAccessFlags() & FLAGS) | (entry.isInterface() ? ACC_ABSTRACT : ACC_SUPER);
    ClassNode out = new ClassNode();
    out.visit(
        V17,
        lendingConstructors.contains(name) ? flags | ACC_PUBLIC : flags,
        name,
        system.signature(),
        entry.superclass(),
        entry.interfaces().toArray(String[]::new));
    out.visitSource(
        definition.getSourceFile(),
        SystemAnnotations.text(system.get("SourceDebugExtension.value")));
    annotations.copy(definition.getAnnotations(), out::visitAnnotation);
    nesting.describe(out);
    system.classNames("PermittedSubclasses.value").forEach(out::visitPermittedSubclass);
    List<? extends EncodedValue> components = system.list("Record.componentNames");
    List<? extends EncodedValue> types = system.list("Record.componentTypes");
    for (int index = 0; index < components.size(); index++) {
      String type =
          ((com.android.tools.smali.dexlib2.iface.value.TypeEncodedValue) types.get(index))
              .getValue();
      out.visitRecordComponent(SystemAnnotations.text(components.get(index)), type, null);
    }
    if ("java/lang/Record".equals(out.superName)) {
      out.access |= ACC_RECORD;
    }
    return out;
  }

  /**
   * The classes whose constructors others inherit. Calls must name them in the JVM, also from
   * packages that could only see the subclass.
   */
  private Set<String> findLendingConstructors() {
    Set<String> lenders = new HashSet<>();
    for (DexBackedDexFile dex : app.dexFiles()) {
      for (MethodReference method : dex.getMethodSection()) {
        if (method.getName().equals(Names.CONSTRUCTOR)) {
          String named = Names.internal(method.getDefiningClass());
          String owner = hierarchy.constructorOwner(named, Names.descriptor(method));
          if (!owner.equals(named)) {
            lenders.add(owner);
          }
        }
      }
    }
    return lenders;
  }

  private static String replaceByThrow(ClassNode owner, MethodNode method, String reason) {
    String sentence =
        owner.name.replace('/', '.')
            + "."
            + method.name
            + " could not be translated: "
            + reason
            + ".";
    method.instructions.clear();
    method.tryCatchBlocks.clear();
    method.visitTypeInsn(NEW, UNSUPPORTED);
    method.visitInsn(DUP);
    method.visitLdcInsn(sentence);
    method.visitMethodInsn(
        INVOKESPECIAL, UNSUPPORTED, Names.CONSTRUCTOR, "(Ljava/lang/String;)V", false);
    method.visitInsn(ATHROW);
    return sentence;
  }
}
