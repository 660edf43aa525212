package tapswarm.translator.code;

/** One method's code breaks the rules of dex, or is beyond a limit. The rest of the app can run. */
public final class Untranslatable extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Untranslatable(String reason) {
    super(reason, null, false, false);
  }
}
