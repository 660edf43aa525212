package tapswarm.translator.code;

import java.util.Arrays;
import java.util.Locale;

/** What is known of all of a method's registers at one place. */
final class Registers {
  private final Value[] values;

  Registers(int count) {
    values = new Value[count];
    Arrays.fill(values, Value.UNUSABLE);
  }

  Registers(Registers original) {
    values = original.values.clone();
  }

  Value get(int register) {
    requireExisting(register);
    return values[register];
  }

  Step.Operand read(int register, Kind kind) {
    Value value = get(register);
    if (!value.fits(kind)) {
      String wanted = kind.name().toLowerCase(Locale.ROOT);
      throw new Untranslatable(
          "register v" + register + " holds no " + wanted + " where one is read");
    }
    return new Step.Operand(new Variable(register, kind), value);
  }

  /** A long or a double takes two registers, and is known by the first. */
  void set(int register, Value value) {
    requireExisting(register);
    if (register > 0 && values[register - 1].isWide()) {
      values[register - 1] = Value.UNUSABLE;
    }
    values[register] = value;
    if (value.isWide()) {
      requireExisting(register + 1);
      values[register + 1] = Value.UNUSABLE;
    }
  }

  /** Adds another path's knowledge, and says whether that changed anything. */
  boolean merge(Registers other) {
    boolean changed = false;
    for (int register = 0; register < values.length; register++) {
      Value known = values[register];
      Value merged = known.merge(other.values[register]);
      if (merged != known && !merged.equals(known)) {
        values[register] = merged;
        changed = true;
      }
    }
    return changed;
  }

  private void requireExisting(int register) {
    if (register < 0 || register >= values.length) {
      throw new Untranslatable("it uses register v" + register + " of " + values.length);
    }
  }
}
