package tapswarm.translator.apk;

/** The input cannot be translated at all. The message is a whole sentence for the user. */
public final class BadApk extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BadApk(String sentence) {
    super(sentence);
  }
}
