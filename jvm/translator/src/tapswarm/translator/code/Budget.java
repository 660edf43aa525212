package tapswarm.translator.code;

/**
 * Bounds the time and memory that one method's analysis takes. It counts work and not seconds, so
 * that a translation is the same on every machine. A unit is about one look at one register.
 */
final class Budget {
  /** What decoding or lowering one instruction costs. */
  static final int INSTRUCTION = 50;

  private long left = 100_000_000;

  void spend(long units) {
    left -= units;
    if (left < 0) {
      throw new Untranslatable("it has too many instructions, registers and branches to analyse");
    }
  }
}
