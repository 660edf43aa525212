package tapswarm.translator.code;

/** A dex register as one kind of value. Each has a JVM local of its own. */
record Variable(int register, Kind kind) {

  /** Its place in a set of variables. */
  int index() {
    return register * Kind.ALL.length + kind.ordinal();
  }
}
