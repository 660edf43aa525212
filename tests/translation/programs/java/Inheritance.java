package programs;

import static programs.Main.show;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** Dispatch and construction, in the shapes that R8 merges, inlines and removes. */
public final class Inheritance {
  interface Named {
    List<String> CREATED = new ArrayList<>();

    static String prefix() {
      return "named ";
    }

    default String name() {
      return prefix() + secret();
    }

    private String secret() {
      return "secret" + CREATED.size();
    }
  }

  interface Titled extends Named {
    @Override
    default String name() {
      return "titled " + Named.super.name();
    }
  }

  abstract static class Base implements Named {
    protected final long weight;

    Base(long weight) {
      this.weight = weight;
      CREATED.add(describe());
    }

    public String describe() {
      return "base " + weight;
    }
  }

  /** R8 drops a constructor like this one, and callers get the superclass's. */
  public static class Middle extends Base {
    public Middle(long weight) {
      super(weight);
    }
  }

  static final class Leaf extends Middle implements Titled {
    private final String label;

    Leaf(String label) {
      super(label.isEmpty() ? -1 : label.length());
      this.label = label;
    }

    @Override
    public String describe() {
      return label + " " + super.describe();
    }

    @Override
    public String name() {
      return Titled.super.name() + super.name();
    }
  }

  /** R8 inlines a constructor like this one, and callers run Object's on the new instance. */
  static final class Pair {
    final double first;
    final Object second;

    Pair(double first, Object second) {
      this.first = first;
      this.second = second;
    }

    @Override
    public String toString() {
      return first + "/" + second;
    }
  }

  static final class Squares extends AbstractList<Integer> implements Comparator<Integer> {
    @Override
    public Integer get(int index) {
      return index * index;
    }

    @Override
    public int size() {
      return 4 + modCount;
    }

    @Override
    public Iterator<Integer> iterator() {
      return super.iterator();
    }

    @Override
    public int compare(Integer left, Integer right) {
      return right - left;
    }

    @Override
    public Comparator<Integer> reversed() {
      return Comparator.super.reversed();
    }
  }

  enum Operation {
    ADD {
      @Override
      int apply(int value) {
        return value + ordinal() + 1;
      }
    },
    NEGATE {
      @Override
      int apply(int value) {
        return -value;
      }
    };

    abstract int apply(int value);
  }

  private int hidden = Main.zero + 5;

  static void run() {
    for (Base base : List.of(new Leaf("leaf" + Main.zero), new Middle(Main.zero + 2))) {
      show("dispatch", base.describe() + " " + base.name());
    }
    show("created", Named.CREATED);
    show("pair", new Pair(Main.zero, new Pair(Main.zero + 1, "x" + Main.zero)));
    Squares squares = new Squares();
    List<Integer> sorted = new ArrayList<>(squares);
    sorted.sort(squares.reversed().thenComparing(Comparator.naturalOrder()));
    show("squares", squares + " " + sorted);
    for (Operation operation : Operation.values()) {
      show(operation.name(), operation.apply(Main.zero + 3));
    }
    show("inner", new Inheritance().peekFromInside());
  }

  private Object peekFromInside() {
    return new Object() {
      @Override
      public String toString() {
        return "hidden " + hidden++ + hidden;
      }
    };
  }
}
