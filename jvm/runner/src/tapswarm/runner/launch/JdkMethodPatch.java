package tapswarm.runner.launch;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Adds the hooks to one method of the JDK. No patch branches, so the stack frames stay valid. */
final class JdkMethodPatch extends ClockCalls implements Opcodes {
  private static final String HOOKS = "tapswarm/boot/JdkHooks";
  private static final String PATHS = "tapswarm/boot/PhonePaths";
  private static final String REGEX = "tapswarm/boot/IcuSyntax";
  private static final String OF_STRING = "(Ljava/lang/String;)Ljava/lang/String;";

  private final String className;
  private final int access;
  private final String descriptor;
  private final String method;

  JdkMethodPatch(MethodVisitor next, String className, int access, String name, String descriptor) {
    super(next, HOOKS);
    this.className = className;
    this.access = access;
    this.descriptor = descriptor;
    this.method = className.concat(".").concat(name);
  }

  @Override
  public void visitCode() {
    super.visitCode();
    switch (method) {
      case "java/lang/Thread.sleep" -> {
        if (descriptor.startsWith("(J")) {
          visitVarInsn(LLOAD, 0);
          call(HOOKS, "beforeSleep", "(J)J");
          visitVarInsn(LSTORE, 0);
        }
      }
      case "java/lang/Thread.start" -> {
        visitVarInsn(ALOAD, 0);
        call(HOOKS, "beforeStart", "(Ljava/lang/Thread;)V");
      }
      case "java/lang/Thread.dispatchUncaughtException" -> {
        visitVarInsn(ALOAD, 0);
        visitVarInsn(ALOAD, 1);
        call(HOOKS, "beforeUncaught", "(Ljava/lang/Thread;Ljava/lang/Throwable;)V");
      }
      case "java/lang/Runtime.exit", "java/lang/Runtime.halt" -> call(HOOKS, "beforeExit", "()V");
      case "java/net/InetAddress.getAllByName" -> {
        visitVarInsn(ALOAD, 0);
        call(HOOKS, "beforeResolve", "(Ljava/lang/String;)V");
      }
      case "java/util/regex/Pattern.<init>" -> {
        visitVarInsn(ALOAD, 1);
        visitVarInsn(ILOAD, 2);
        call(REGEX, "pattern", "(Ljava/lang/String;I)Ljava/lang/String;");
        visitVarInsn(ASTORE, 1);
        visitVarInsn(ILOAD, 2);
        call(REGEX, "flags", "(I)I");
        visitVarInsn(ISTORE, 2);
      }
      case "java/text/SimpleDateFormat.compile" -> {
        visitVarInsn(ALOAD, 1);
        call(HOOKS, "datePattern", OF_STRING);
        visitVarInsn(ASTORE, 1);
      }
      case "java/text/SimpleDateFormat.subParseNumericZone" -> {
        visitVarInsn(ALOAD, 1);
        visitVarInsn(ILOAD, 2);
        visitVarInsn(ILOAD, 5);
        call(HOOKS, "zoneHasColon", "(Ljava/lang/String;IZ)Z");
        visitVarInsn(ISTORE, 5);
      }
      case "java/net/Socket.connect" -> call(HOOKS, "beforeConnect", "()V");
      case "java/io/FileInputStream.open",
          "java/io/FileOutputStream.open",
          "java/io/RandomAccessFile.open",
          "java/io/UnixFileSystem.canonicalize" ->
          mapArgument(1, OF_STRING);
      case "java/io/UnixFileSystem.createFileExclusively" -> mapArgument(1, OF_STRING);
      default -> mapFileArguments();
    }
  }

  /** The file system's other methods only work on names, and must keep the phone's. */
  private void mapFileArguments() {
    boolean touchesFiles =
        className.equals("java/io/UnixFileSystem")
            && (access & ACC_PUBLIC) != 0
            && !method.endsWith(".isAbsolute")
            && !method.endsWith(".isInvalid")
            && !method.endsWith(".resolve")
            && !method.endsWith(".compare")
            && !method.endsWith(".hashCode");
    int slot = 1;
    for (Type argument : touchesFiles ? Type.getArgumentTypes(descriptor) : new Type[0]) {
      if (argument.getDescriptor().equals("Ljava/io/File;")) {
        mapArgument(slot, "(Ljava/io/File;)Ljava/io/File;");
      }
      slot += argument.getSize();
    }
  }

  private void mapArgument(int slot, String mapping) {
    visitVarInsn(ALOAD, slot);
    call(PATHS, "onHost", mapping);
    visitVarInsn(ASTORE, slot);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode == RETURN && method.equals("java/lang/Thread.sleep")) {
      call(HOOKS, "afterSleep", "()V");
    }
    if (opcode == ARETURN) {
      switch (method) {
        case "java/io/UnixFileSystem.canonicalize" -> call(PATHS, "onPhone", OF_STRING);
        case "sun/nio/fs/UnixPath.getByteArrayForSysCalls" -> call(PATHS, "onHost", "([B)[B");
        case "sun/nio/fs/UnixNativeDispatcher.realpath" -> call(PATHS, "onPhone", "([B)[B");
        case "java/time/Clock.currentInstant" -> {
          super.visitInsn(POP);
          call(HOOKS, "currentInstant", "()Ljava/time/Instant;");
        }
        default -> {}
      }
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String called, boolean isInterface) {
    boolean isUnsafe = owner.equals("jdk/internal/misc/Unsafe");
    if (isUnsafe && name.equals("park")) {
      // Turns park(isAbsolute, time) into park(false, beforePark(isAbsolute, time)).
      call(HOOKS, "beforePark", "(ZJ)J");
      super.visitInsn(ICONST_0);
      super.visitInsn(DUP_X2);
      super.visitInsn(POP);
      super.visitMethodInsn(opcode, owner, name, called, isInterface);
      call(HOOKS, "afterPark", "()V");
      return;
    }
    if (isUnsafe && name.equals("unpark")) {
      super.visitInsn(DUP);
      call(HOOKS, "beforeUnpark", "(Ljava/lang/Object;)V");
    }
    super.visitMethodInsn(opcode, owner, name, called, isInterface);
    if (owner.equals("java/lang/ref/Cleaner") && className.startsWith("java/util/concurrent/")) {
      super.visitInsn(DUP);
      call(HOOKS, "afterRegister", "(Ljava/lang/ref/Cleaner$Cleanable;)V");
    }
  }

  private void call(String owner, String name, String called) {
    super.visitMethodInsn(INVOKESTATIC, owner, name, called, false);
  }
}
