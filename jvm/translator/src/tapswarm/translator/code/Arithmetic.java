package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.Opcode;
import com.android.tools.smali.dexlib2.iface.instruction.ThreeRegisterInstruction;
import com.android.tools.smali.dexlib2.iface.instruction.WideLiteralInstruction;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * Arithmetic, comparisons and conversions. A dex mnemonic such as {@code shl-long/2addr} names the
 * operation and the kind, so the table is built from the mnemonics.
 */
final class Arithmetic {
  private static final Map<String, Integer> BINARY =
      Map.ofEntries(
          Map.entry("add", IADD),
          Map.entry("sub", ISUB),
          Map.entry("mul", IMUL),
          Map.entry("div", IDIV),
          Map.entry("rem", IREM),
          Map.entry("and", IAND),
          Map.entry("or", IOR),
          Map.entry("xor", IXOR),
          Map.entry("shl", ISHL),
          Map.entry("shr", ISHR),
          Map.entry("ushr", IUSHR));

  private static final Map<Opcode, Function<Site, Step>> RULES = new EnumMap<>(Opcode.class);

  static {
    for (Opcode opcode : Opcode.values()) {
      String[] words = opcode.name.split("[-/]");
      if (BINARY.containsKey(words[0])) {
        Kind kind = Kind.valueOf(words[1].toUpperCase(Locale.ROOT));
        Kind right = words[0].contains("sh") ? Kind.INT : kind;
        int operation = kind.opcode(BINARY.get(words[0]));
        RULES.put(opcode, site -> binary(site, kind, right, kind, operation));
      }
    }
    RULES.put(Opcode.RSUB_INT, Arithmetic::subtractFromLiteral);
    RULES.put(Opcode.RSUB_INT_LIT8, Arithmetic::subtractFromLiteral);
    RULES.put(Opcode.NOT_INT, site -> complement(site, Kind.INT));
    RULES.put(Opcode.NOT_LONG, site -> complement(site, Kind.LONG));
    compare(Opcode.CMPL_FLOAT, Kind.FLOAT, FCMPL);
    compare(Opcode.CMPG_FLOAT, Kind.FLOAT, FCMPG);
    compare(Opcode.CMPL_DOUBLE, Kind.DOUBLE, DCMPL);
    compare(Opcode.CMPG_DOUBLE, Kind.DOUBLE, DCMPG);
    compare(Opcode.CMP_LONG, Kind.LONG, LCMP);
    unary(Opcode.NEG_INT, Kind.INT, Kind.INT, INEG);
    unary(Opcode.NEG_LONG, Kind.LONG, Kind.LONG, LNEG);
    unary(Opcode.NEG_FLOAT, Kind.FLOAT, Kind.FLOAT, FNEG);
    unary(Opcode.NEG_DOUBLE, Kind.DOUBLE, Kind.DOUBLE, DNEG);
    unary(Opcode.INT_TO_LONG, Kind.INT, Kind.LONG, I2L);
    unary(Opcode.INT_TO_FLOAT, Kind.INT, Kind.FLOAT, I2F);
    unary(Opcode.INT_TO_DOUBLE, Kind.INT, Kind.DOUBLE, I2D);
    unary(Opcode.INT_TO_BYTE, Kind.INT, Kind.INT, I2B);
    unary(Opcode.INT_TO_CHAR, Kind.INT, Kind.INT, I2C);
    unary(Opcode.INT_TO_SHORT, Kind.INT, Kind.INT, I2S);
    unary(Opcode.LONG_TO_INT, Kind.LONG, Kind.INT, L2I);
    unary(Opcode.LONG_TO_FLOAT, Kind.LONG, Kind.FLOAT, L2F);
    unary(Opcode.LONG_TO_DOUBLE, Kind.LONG, Kind.DOUBLE, L2D);
    unary(Opcode.FLOAT_TO_INT, Kind.FLOAT, Kind.INT, F2I);
    unary(Opcode.FLOAT_TO_LONG, Kind.FLOAT, Kind.LONG, F2L);
    unary(Opcode.FLOAT_TO_DOUBLE, Kind.FLOAT, Kind.DOUBLE, F2D);
    unary(Opcode.DOUBLE_TO_INT, Kind.DOUBLE, Kind.INT, D2I);
    unary(Opcode.DOUBLE_TO_LONG, Kind.DOUBLE, Kind.LONG, D2L);
    unary(Opcode.DOUBLE_TO_FLOAT, Kind.DOUBLE, Kind.FLOAT, D2F);
  }

  private Arithmetic() {}

  static Step lower(Site site) {
    Function<Site, Step> rule = RULES.get(site.opcode());
    if (rule == null) {
      throw new Untranslatable("it runs into " + site.opcode().name + ", which is not code");
    }
    return rule.apply(site);
  }

  private static void compare(Opcode opcode, Kind kind, int operation) {
    RULES.put(opcode, site -> binary(site, kind, kind, Kind.INT, operation));
  }

  private static void unary(Opcode opcode, Kind from, Kind to, int operation) {
    RULES.put(opcode, site -> compute(site, List.of(site.read(site.b(), from)), to, operation));
  }

  private static Step binary(Site site, Kind left, Kind right, Kind result, int operation) {
    List<Step.Operand> operands;
    if (site.instruction() instanceof ThreeRegisterInstruction) {
      operands = List.of(site.read(site.b(), left), site.read(site.c(), right));
    } else if (site.instruction() instanceof WideLiteralInstruction) {
      operands = List.of(site.read(site.b(), left), literal(right, site.literal()));
    } else {
      operands = List.of(site.read(site.a(), left), site.read(site.b(), right));
    }
    return compute(site, operands, result, operation);
  }

  private static Step subtractFromLiteral(Site site) {
    Step.Operand minuend = literal(Kind.INT, site.literal());
    return compute(site, List.of(minuend, site.read(site.b(), Kind.INT)), Kind.INT, ISUB);
  }

  private static Step complement(Site site, Kind kind) {
    return compute(
        site, List.of(site.read(site.b(), kind), literal(kind, -1)), kind, kind.opcode(IXOR));
  }

  private static Step.Operand literal(Kind kind, long bits) {
    return new Step.Operand(
        new Variable(Step.NO_TARGET, kind), new Value.Constant(bits, kind.isWide()));
  }

  private static Step compute(Site site, List<Step.Operand> operands, Kind result, int operation) {
    return Step.of(operands, operation).giving(site.a(), new Value.Primitive(result));
  }
}
