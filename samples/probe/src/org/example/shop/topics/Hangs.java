package org.example.shop.topics;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Threads that do not come back. */
public final class Hangs extends Topic {
  private static volatile long turns;

  @Override
  void addButtons() {
    button("Loop on main", Hangs::loop);
    button("Deadlock on main", Hangs::deadlock);
    button("Long sleep on main", () -> sleepOnMain(TimeUnit.MINUTES.toMillis(10)));
    button("Short sleep on main", () -> sleepOnMain(TimeUnit.SECONDS.toMillis(1)));
    button("Loop on worker", () -> onWorker(Hangs::loop));
    button("Answer", () -> Results.count("answers"));
  }

  private static void loop() {
    while (true) {
      turns++;
    }
  }

  private static void sleepOnMain(long millis) {
    sleep(millis);
    Results.put("slept", millis);
  }

  private static void deadlock() {
    Object first = new Object();
    Object second = new Object();
    CountDownLatch bothHeld = new CountDownLatch(2);
    onWorker(() -> lockInOrder(second, first, bothHeld));
    lockInOrder(first, second, bothHeld);
  }

  private static void lockInOrder(Object outer, Object inner, CountDownLatch bothHeld) {
    synchronized (outer) {
      bothHeld.countDown();
      try {
        bothHeld.await();
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
        return;
      }
      synchronized (inner) {
        turns++;
      }
    }
  }
}
