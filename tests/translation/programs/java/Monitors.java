package programs;

import static programs.Main.show;

/** Locks are taken and released on every way out. */
final class Monitors {
  private static int total;
  private boolean ready;

  static void run() throws InterruptedException {
    Monitors shared = new Monitors();
    Object inner = new Object();
    for (int exit = Main.zero; exit < 3; exit++) {
      try {
        show("locked " + exit, shared.nested(inner, exit));
      } catch (ArithmeticException expected) {
        show("locked " + exit, "thrown");
      }
      show("still held", Thread.holdsLock(shared) || Thread.holdsLock(inner));
    }
    Thread other = new Thread(shared::countAndSignal);
    other.start();
    count();
    shared.await();
    other.join();
    show("total", total);
  }

  private synchronized String nested(Object inner, int exit) {
    synchronized (inner) {
      if (exit == 0) {
        return "early " + Thread.holdsLock(inner);
      }
      total += 1 / (exit - 1);
    }
    return "late " + Thread.holdsLock(inner) + Thread.holdsLock(this);
  }

  private static void count() {
    for (int round = 0; round < 20_000; round++) {
      increment();
    }
  }

  private static synchronized void increment() {
    total++;
  }

  private void countAndSignal() {
    count();
    synchronized (this) {
      ready = true;
      notifyAll();
    }
  }

  private synchronized void await() throws InterruptedException {
    while (!ready) {
      wait();
    }
  }
}
