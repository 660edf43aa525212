package org.example.shop.topics;

import android.os.Handler;
import android.os.HandlerThread;
import android.os.SystemClock;
import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Each way to wait a minute. Its result says `waiting`, and then `done`. */
public final class Timers extends Topic {
  static final long DELAY_MILLIS = 60_000;

  private final long startWallMillis = System.currentTimeMillis();
  private final long startNanos = System.nanoTime();
  private final long startElapsedMillis = SystemClock.elapsedRealtime();

  @Override
  void addButtons() {
    timer("Post delayed", done -> new Handler(getMainLooper()).postDelayed(done, DELAY_MILLIS));
    timer(
        "Handler thread",
        done -> {
          HandlerThread thread = new HandlerThread("probe-handler");
          thread.start();
          new Handler(thread.getLooper()).postDelayed(done, DELAY_MILLIS);
        });
    timer(
        "Sleep on worker",
        done ->
            onWorker(
                () -> {
                  sleep(DELAY_MILLIS);
                  done.run();
                }));
    timer("Timer", done -> new Timer().schedule(task(done), DELAY_MILLIS));
    timer(
        "Executor",
        done ->
            Executors.newSingleThreadScheduledExecutor()
                .schedule(done, DELAY_MILLIS, TimeUnit.MILLISECONDS));
    button("Read clocks", this::showSecondsSinceCreation);
  }

  private void timer(String label, Consumer<Runnable> start) {
    String key = label.toLowerCase(Locale.ROOT);
    button(
        label,
        () -> {
          Results.put(key, "waiting");
          start.accept(() -> Results.put(key, "done"));
        });
  }

  private void showSecondsSinceCreation() {
    Results.put("wall seconds", (System.currentTimeMillis() - startWallMillis) / 1000);
    Results.put("nano seconds", TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos));
    Results.put("elapsed seconds", (SystemClock.elapsedRealtime() - startElapsedMillis) / 1000);
  }

  private static TimerTask task(Runnable work) {
    return new TimerTask() {
      @Override
      public void run() {
        work.run();
      }
    };
  }
}
