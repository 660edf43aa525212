package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.Opcode;
import java.util.List;
import java.util.SortedMap;
import org.objectweb.asm.Label;

/** Jumps and switches. Dex and the JVM both list their conditions as eq, ne, lt, ge, gt, le. */
final class Branches {
  private static final int NOT_EQUAL = 1;

  private Branches() {}

  static Step always(Site site) {
    return jump(site, List.of(), GOTO).withoutSuccessor();
  }

  static Step comparing(Site site) {
    int condition = site.opcode().ordinal() - Opcode.IF_EQ.ordinal();
    boolean objects =
        comparesObject(site, site.a(), condition) || comparesObject(site, site.b(), condition);
    Kind kind = objects ? Kind.REFERENCE : Kind.INT;
    List<Step.Operand> operands = List.of(site.read(site.a(), kind), site.read(site.b(), kind));
    return jump(site, operands, (objects ? IF_ACMPEQ : IF_ICMPEQ) + condition);
  }

  static Step comparingWithZero(Site site) {
    int condition = site.opcode().ordinal() - Opcode.IF_EQZ.ordinal();
    boolean object = comparesObject(site, site.a(), condition);
    Step.Operand operand = site.read(site.a(), object ? Kind.REFERENCE : Kind.INT);
    return jump(site, List.of(operand), (object ? IFNULL : IFEQ) + condition);
  }

  static Step switching(Site site) {
    SortedMap<Integer, Integer> cases = site.flow().cases(site.index());
    int next = site.index() + 1;
    return Step.of(
        List.of(site.read(site.a(), Kind.INT)),
        code -> {
          int[] keys = cases.keySet().stream().mapToInt(Integer::intValue).toArray();
          Label[] targets = cases.values().stream().map(code::label).toArray(Label[]::new);
          int last = keys.length - 1;
          if (last >= 0 && (long) keys[last] - keys[0] == last) {
            code.visitTableSwitchInsn(keys[0], keys[last], code.label(next), targets);
          } else {
            code.visitLookupSwitchInsn(code.label(next), keys, targets);
          }
        });
  }

  private static boolean comparesObject(Site site, int register, int condition) {
    return condition <= NOT_EQUAL && site.registers().get(register) instanceof Value.Reference;
  }

  private static Step jump(Site site, List<Step.Operand> operands, int opcode) {
    int target = site.flow().jumps(site.index())[0];
    return Step.of(operands, code -> code.visitJumpInsn(opcode, code.label(target)));
  }
}
