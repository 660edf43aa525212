package tapswarm.translator.classes;

import com.android.tools.smali.dexlib2.iface.ClassDef;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import com.android.tools.smali.dexlib2.iface.value.EncodedValue;
import com.android.tools.smali.dexlib2.iface.value.MethodEncodedValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;
import tapswarm.translator.apk.App;
import tapswarm.translator.apk.Names;

/**
 * Which class is declared in which. Android believes the inner class, and the JVM's reflection
 * fails unless the outer class agrees, so both get their entry from the inner one's annotations.
 */
final class Nesting {
  /** Where a local or anonymous class is declared. The method is null in an initializer. */
  private record Scope(String outer, MethodReference method) {}

  private final Map<String, List<InnerClassNode>> entries = new HashMap<>();
  private final Map<String, Scope> scopes = new HashMap<>();

  Nesting(App app) {
    app.classes()
        .forEach(
            (name, definition) ->
                App.reading("the class " + name, () -> add(app, name, definition)));
  }

  void describe(ClassNode out) {
    out.innerClasses.addAll(entries.getOrDefault(out.name, List.of()));
    Scope scope = scopes.get(out.name);
    if (scope != null && scope.method() != null) {
      out.visitOuterClass(
          scope.outer(), scope.method().getName(), Names.descriptor(scope.method()));
    } else if (scope != null) {
      out.visitOuterClass(scope.outer(), null, null);
    }
  }

  /** Says whether the class is an inner one. */
  private boolean add(App app, String name, ClassDef definition) {
    SystemAnnotations system = new SystemAnnotations(definition.getAnnotations());
    EncodedValue flags = system.get("InnerClass.accessFlags");
    if (flags == null) {
      return false;
    }
    String simpleName = SystemAnnotations.text(system.get("InnerClass.name"));
    MethodReference method =
        system.get("EnclosingMethod.value") instanceof MethodEncodedValue value
            ? value.getValue()
            : null;
    String outer =
        method != null
            ? Names.internal(method.getDefiningClass())
            : SystemAnnotations.className(system.get("EnclosingClass.value"));
    boolean hasOuter = outer != null && !outer.equals(name) && app.classes().containsKey(outer);
    boolean isMember = hasOuter && method == null && simpleName != null;
    InnerClassNode entry =
        new InnerClassNode(
            name, isMember ? outer : null, simpleName, SystemAnnotations.flags(flags));
    entries.computeIfAbsent(name, unseen -> new ArrayList<>()).add(entry);
    if (hasOuter) {
      entries.computeIfAbsent(outer, unseen -> new ArrayList<>()).add(entry);
    }
    if (hasOuter && !isMember) {
      boolean inInitializer = method == null || method.getName().equals(Names.CLASS_INITIALIZER);
      scopes.put(name, new Scope(outer, inInitializer ? null : method));
    }
    return true;
  }
}
