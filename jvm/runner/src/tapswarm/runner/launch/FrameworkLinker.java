package tapswarm.runner.launch;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Set;
import java.util.stream.Collectors;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Puts Android's classes on virtual time as they load. It also links the methods of a class that
 * has no shadow straight to their code: Robolectric leaves an {@code invokedynamic} in each, which
 * costs time and memory to link.
 */
record FrameworkLinker(ClassLoader sandbox, ShadowSelection shadows)
    implements ClassFileTransformer {
  /**
   * What a starting process sets up for the debugger, the GPU, the system and ART's own classes.
   */
  private static final Set<String> SKIPPED_CALLS =
      Set.of(
          "android/app/ActivityThread.reportSizeConfigurations(Landroid/app/ActivityThread$ActivityClientRecord;)V",
          "android/graphics/HardwareRenderer.setContextForInit(Landroid/content/Context;)V",
          "android/graphics/HardwareRenderer.setupDiskCache(Ljava/io/File;)V",
          "android/graphics/Typeface.setSystemFontMap(Landroid/os/SharedMemory;)V",
          "android/net/TrafficStats.init(Landroid/content/Context;)V",
          "android/os/Binder.setTransactionCallback(Landroid/os/IBinderCallback;)V",
          "android/security/net/config/NetworkSecurityConfigProvider.handleNewApplication(Landroid/content/Context;)V",
          "android/security/net/config/NetworkSecurityConfigProvider.install(Landroid/content/Context;)V",
          "android/os/SystemProperties.addChangeCallback(Ljava/lang/Runnable;)V",
          "com/android/internal/os/BinderInternal.addGcWatcher(Ljava/lang/Runnable;)V",
          "com/android/internal/os/RuntimeInit.setApplicationObject(Landroid/os/IBinder;)V",
          "android/os/GraphicsEnvironment.setup(Landroid/content/Context;Landroid/os/Bundle;)V",
          "java/text/DateFormat.set24HourTimePref(Ljava/lang/Boolean;)V",
          "android/os/DdmSyncStageUpdater.next(Landroid/os/DdmSyncState$Stage;)V",
          "android/ddm/DdmHandleAppName.setAppName(Ljava/lang/String;I)V",
          "android/ddm/DdmHandleAppName.setAppName(Ljava/lang/String;Ljava/lang/String;I)V");

  private static final Set<String> SKIPPED_NAMES =
      SKIPPED_CALLS.stream()
          .map(call -> call.substring(call.indexOf('.') + 1, call.indexOf('(')))
          .collect(Collectors.toSet());

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    boolean isFramework =
        loader == sandbox
            && name != null
            && (name.startsWith("android/") || name.startsWith("com/android/"));
    if (!isFramework) {
      return null;
    }
    boolean isShadowed = shadows.isShadowed(name);
    return ClockCalls.rewriteMethods(bytes, next -> new Linker(next, isShadowed));
  }

  private static final class Linker extends ClockCalls {
    /** Such a method is left to {@link NativeStubs}. */
    private static final Integer WAS_NATIVE = 1;

    private final boolean isShadowed;

    Linker(MethodVisitor next, boolean isShadowed) {
      super(next, VIRTUAL_TIME);
      this.isShadowed = isShadowed;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (!SKIPPED_NAMES.contains(name)
          || !SKIPPED_CALLS.contains(owner + "." + name + descriptor)) {
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        return;
      }
      int arguments = Type.getArgumentCount(descriptor) + (opcode == Opcodes.INVOKESTATIC ? 0 : 1);
      for (int popped = 0; popped < arguments; popped++) {
        visitInsn(Opcodes.POP);
      }
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      String kind = bootstrap.getOwner().startsWith("org/robolectric/") ? bootstrap.getName() : "";
      boolean isDelegation = kind.equals("bootstrap") || kind.equals("bootstrapStatic");
      if (kind.equals("bootstrapIntrinsic") && isClockReading(name)) {
        visitMethodInsn(Opcodes.INVOKESTATIC, VIRTUAL_TIME, name, descriptor, false);
      } else if (!isShadowed && isDelegation && !arguments[1].equals(WAS_NATIVE)) {
        Handle code = (Handle) arguments[0];
        int opcode = kind.equals("bootstrap") ? Opcodes.INVOKESPECIAL : Opcodes.INVOKESTATIC;
        visitMethodInsn(
            opcode, code.getOwner(), code.getName(), code.getDesc(), code.isInterface());
      } else {
        super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
      }
    }
  }
}
