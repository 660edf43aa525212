package tapswarm.translator.code;

/** What is known of a register's content at one place in a method. */
sealed interface Value {
  Value UNUSABLE = new Unusable();
  Value INT = new Primitive(Kind.INT);
  Value OBJECT = Reference.inexact(0);

  /** Never written, or written with kinds that disagree. */
  record Unusable() implements Value {}

  /** The bits of a constant. Only its uses say whether it is an int, a float or null. */
  record Constant(long bits, boolean wide) implements Value {}

  /** One of several constants, depending on the path that led here. */
  record SomeConstant(boolean wide) implements Value {}

  record Primitive(Kind kind) implements Value {}

  /**
   * An object or an array. Where different classes meet, {@code type} keeps only the dimensions
   * that they share, which is all that the choice of an instruction needs, and is not exact.
   */
  record Reference(String type, boolean exact) implements Value {
    static Reference inexact(int dimensions) {
      return new Reference("[".repeat(dimensions) + "Ljava/lang/Object;", false);
    }

    boolean isArray() {
      return type.startsWith("[");
    }

    Value element() {
      Value element = of(type.substring(1));
      return element instanceof Reference object ? new Reference(object.type, exact) : element;
    }

    private int dimensionsOfObjects() {
      int dimensions = type.lastIndexOf('[') + 1;
      return type.endsWith(";") ? dimensions : dimensions - 1;
    }
  }

  static Value of(String descriptor) {
    Kind kind = Kind.of(descriptor);
    return kind == Kind.REFERENCE ? new Reference(descriptor, true) : new Primitive(kind);
  }

  default boolean isNull() {
    return this instanceof Constant constant && constant.bits == 0 && !constant.wide;
  }

  default boolean fits(Kind kind) {
    if (kind == Kind.REFERENCE) {
      return this instanceof Reference || isNull();
    }
    if (this instanceof Primitive primitive) {
      return primitive.kind == kind;
    }
    if (this instanceof Constant constant) {
      return constant.wide == kind.isWide();
    }
    return this instanceof SomeConstant some && some.wide == kind.isWide();
  }

  default boolean isWide() {
    return fits(Kind.LONG) || fits(Kind.DOUBLE);
  }

  /** What is known where a path with this value meets a path with the other. */
  default Value merge(Value other) {
    if (this == other || equals(other)) {
      return this;
    }
    if (this instanceof Reference left && other instanceof Reference right) {
      return Reference.inexact(Math.min(left.dimensionsOfObjects(), right.dimensionsOfObjects()));
    }
    if (absorbs(other)) {
      return this;
    }
    if (other.absorbs(this)) {
      return other;
    }
    if (this instanceof Constant left && other instanceof Constant right) {
      return left.wide == right.wide ? new SomeConstant(left.wide) : UNUSABLE;
    }
    return UNUSABLE;
  }

  private boolean absorbs(Value other) {
    if (this instanceof Primitive primitive) {
      return other.fits(primitive.kind);
    }
    if (this instanceof SomeConstant some) {
      return other instanceof Constant constant && constant.wide == some.wide;
    }
    return this instanceof Reference && other.isNull();
  }
}
