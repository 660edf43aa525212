package tapswarm.translator.classes;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.dexbacked.DexBackedClassDef;
import com.android.tools.smali.dexlib2.dexbacked.DexBackedDexFile;
import com.android.tools.smali.dexlib2.dexbacked.DexBackedMethod;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import com.android.tools.smali.dexlib2.iface.value.EncodedValue;
import com.android.tools.smali.dexlib2.iface.value.TypeEncodedValue;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.tree.ClassNode;
import tapswarm.translator.apk.App;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.apk.Names;

/** Turns each of an app's classes into a class file. */
public final class ClassTranslator {
  /** {@code gaps} has a sentence for each method that could not be translated. */
  public record Translated(byte[] classFile, List<String> gaps) {}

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
    ClassFile file = new ClassFile(definition, out, hierarchy);
    for (DexBackedMethod method : definition.getMethods()) {
      file.add(method, Methods.declare(method, system, annotations));
    }
    return new Translated(file.write(), file.gaps());
  }

  private ClassNode declare(String name, DexBackedClassDef definition, SystemAnnotations system) {
    Hierarchy.Entry entry = hierarchy.find(name);
    int flags =
        (definition.getAccessFlags() & FLAGS) | (entry.isInterface() ? ACC_ABSTRACT : ACC_SUPER);
    ClassNode out = new ClassNode();
    out.visit(
        ClassFile.VERSION,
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
      String type = ((TypeEncodedValue) types.get(index)).getValue();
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
}
