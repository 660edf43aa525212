package org.example.shop.topics;

import android.os.Looper;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** All that this process has to tell, from any component and any thread. */
public final class Results {
  private static final int KEPT_EVENTS = 100;
  private static final Map<String, String> values = new LinkedHashMap<>();
  private static final Deque<String> events = new ArrayDeque<>();
  private static final List<Runnable> observers = new ArrayList<>();

  private Results() {}

  public static synchronized void event(Object component, String name) {
    if (events.size() == KEPT_EVENTS) {
      events.removeFirst();
    }
    events.addLast(component.getClass().getSimpleName() + "." + name);
    changed();
  }

  static synchronized void put(String key, Object value) {
    values.put(key, String.valueOf(value));
    changed();
  }

  /** Adds one to a value that starts at zero. */
  static synchronized void count(String key) {
    put(key, Integer.parseInt(values.getOrDefault(key, "0")) + 1);
  }

  /** Shows what the work returns, or the exception that it throws. */
  static void attempt(String key, Callable<?> work) {
    try {
      put(key, work.call());
    } catch (Exception failure) {
      put(key, "failed with " + failure);
    }
  }

  static synchronized void clear() {
    values.clear();
    events.clear();
    changed();
  }

  static synchronized String valueLines() {
    List<String> lines = new ArrayList<>();
    values.forEach((key, value) -> lines.add(key + ": " + value));
    return String.join("\n", lines);
  }

  static synchronized String eventLines() {
    return String.join("\n", events);
  }

  static synchronized void observe(Runnable observer) {
    observers.add(observer);
  }

  static synchronized void forget(Runnable observer) {
    observers.remove(observer);
  }

  /** Names the calling thread as `main` or `worker`. */
  static String thread() {
    return Looper.getMainLooper().isCurrentThread() ? "main" : "worker";
  }

  private static void changed() {
    observers.forEach(Runnable::run);
  }
}
