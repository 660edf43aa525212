package programs;

import static programs.Main.show;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What Gson, Retrofit, Room and their like ask of a class. */
public final class Reflection {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Tag {
    String value() default "none";
  }

  @Retention(RetentionPolicy.CLASS)
  @interface Unseen {}

  @Retention(RetentionPolicy.RUNTIME)
  @interface Everything {
    boolean flag() default true;

    byte small() default -1;

    char letter() default 'x';

    short medium() default -2;

    long large() default 1L << 40;

    float real() default 1.5f;

    double[] reals() default {0.5, -0.0};

    int[] empty() default {};

    Class<?>[] types() default {int.class, void.class, String[].class};

    TimeUnit unit() default TimeUnit.DAYS;

    Tag[] tags() default @Tag;
  }

  @Unseen
  @Everything(
      flag = false,
      unit = TimeUnit.HOURS,
      tags = {@Tag("a"), @Tag})
  protected abstract static class Model<K extends Comparable<K>, V>
      implements Comparable<Model<K, V>> {
    @Tag("field")
    private transient volatile Map<K, List<? super V[]>> index;

    public static final long LIMIT = 1L << 35;

    public class Row {
      Row(@Tag("cell") String cell) {}
    }

    @Tag
    public synchronized <E extends IOException> List<V> load(int page, @Tag("keys") String... keys)
        throws E, InterruptedException {
      return null;
    }
  }

  public interface Service {
    String greet(String name);
  }

  public static final class English implements Service {
    @Override
    public String greet(String name) {
      return "hello " + name;
    }
  }

  private static final Object IN_INITIALIZER = new Object() {};

  static void run() throws ReflectiveOperationException {
    class Local {}
    Object token = new ThreadLocal<Map<String, int[]>>() {};
    for (Class<?> type :
        List.of(
            Model.class,
            Model.Row.class,
            Local.class,
            token.getClass(),
            IN_INITIALIZER.getClass())) {
      describe(type);
    }
    Everything everything = Model.class.getAnnotation(Everything.class);
    for (Method element : sorted(Everything.class.getDeclaredMethods())) {
      show(
          element.getName(),
          Arrays.deepToString(
              new Object[] {element.invoke(everything), element.getDefaultValue()}));
    }
    show("annotations", Model.class.getAnnotations().length);
    for (Field field : sorted(Model.class.getDeclaredFields())) {
      show(field.toGenericString(), Arrays.toString(field.getAnnotations()));
    }
    show("constant", Model.class.getField("LIMIT").get(null));
    Method load = Model.class.getDeclaredMethod("load", int.class, String[].class);
    show(load.toGenericString(), load.isVarArgs() + " " + load.getAnnotation(Tag.class));
    show("parameters", Arrays.deepToString(load.getParameterAnnotations()));
    Annotation[][] ofConstructor =
        Model.Row.class.getDeclaredConstructors()[0].getParameterAnnotations();
    show("constructor's parameters", Arrays.deepToString(ofConstructor));
    Service proxy =
        (Service)
            Proxy.newProxyInstance(
                Service.class.getClassLoader(),
                new Class<?>[] {Service.class},
                (self, method, given) -> method.getName() + given[0]);
    show("proxy", proxy.greet("you"));
    show("service", ServiceLoader.load(Service.class).iterator().next().greet("you"));
  }

  private static void describe(Class<?> type) {
    Method method = type.getEnclosingMethod();
    show(
        type.getName(),
        Arrays.asList(
            type.getSimpleName(),
            Modifier.toString(type.getModifiers()),
            type.isMemberClass(),
            type.isLocalClass(),
            type.isAnonymousClass(),
            type.getDeclaringClass(),
            type.getEnclosingClass(),
            method == null ? null : method.getName(),
            Arrays.toString(type.getDeclaredClasses()),
            Arrays.toString(type.getTypeParameters()),
            type.getGenericSuperclass(),
            Arrays.toString(type.getGenericInterfaces())));
  }

  private static <T> List<T> sorted(T[] members) {
    return Stream.of(members)
        .sorted((left, right) -> left.toString().compareTo(right.toString()))
        .collect(java.util.stream.Collectors.toList());
  }
}
