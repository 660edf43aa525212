package tapswarm.runner.app;

import android.app.ActivityThread;
import android.os.Handler;
import android.os.Looper;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;
import tapswarm.boot.AppThread;
import tapswarm.boot.Unsupported;
import tapswarm.runner.log.CrashReports;
import tapswarm.runner.log.Logcat;
import tapswarm.runner.log.OwnLimits;
import tapswarm.runner.log.StackText;
import tapswarm.runner.system.Connectivity;

/** One process of the app: a class loader and a set of threads, with Android's own main loop. */
public final class AppProcess implements AppThread.Owner {
  /** Why a process ended. */
  public enum Ending {
    CRASHED,
    MET_OWN_LIMIT,
    EXITED,
    KILLED
  }

  private static final int MAX_THREADS = 200;
  private static final long MAIN_STACK_BYTES = 8 << 20;

  private static volatile AppProcess current;

  /** Given up when the heap is full, so that the crash can still be written. */
  private static volatile byte[] reserve = new byte[4 << 20];

  private static int lastPid = 4000;

  private final String packageName;
  private final AppCode code;
  private final Connectivity connectivity;
  private final AppClassLoader loader;
  private final AppThread main;
  private final BlockingQueue<Runnable> callbacks = new LinkedBlockingQueue<>();

  /** Weak, since most are cleaned long before the process ends. */
  private final Set<Cleaner.Cleanable> resources =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private volatile Poller mainPoller;
  private volatile Ending ending;
  private volatile OwnLimits.Met fatalLimit;
  private volatile Throwable reported;

  /** Starts the process, which then attaches itself to the system. */
  public AppProcess(String packageName, AppCode code, Connectivity connectivity) {
    this.packageName = packageName;
    this.code = code;
    this.connectivity = connectivity;
    loader = new AppClassLoader(code);
    JdkStatics.restore();
    Logcat.setAppPid(++lastPid);
    Logcat.system('I', "ActivityManager", "Start proc " + lastPid + ":" + packageName + "/u0a100");
    current = this;
    Thread.setDefaultUncaughtExceptionHandler(this::die);
    main = AppThread.adoptMain(new Thread(null, this::runMain, "main", MAIN_STACK_BYTES), this);
    main.thread.start();
  }

  public static AppProcess current() {
    return current;
  }

  private void runMain() {
    try {
      mainPoller = MainLooper.takeOver();
      new Thread(this::runCallbacks, "binder:1").start();
      ActivityThread thread = ReflectionHelpers.callConstructor(ActivityThread.class);
      RuntimeEnvironment.setActivityThread(thread);
      ReflectionHelpers.setStaticField(
          ActivityThread.class, "sMainThreadHandler", ReflectionHelpers.getField(thread, "mH"));
      ReflectionHelpers.callInstanceMethod(
          thread,
          "attach",
          ClassParameter.from(boolean.class, false),
          ClassParameter.from(long.class, 0L));
      Looper.loop();
    } catch (Throwable error) {
      uncaught(main.thread, error);
      if (!hasEnded()) {
        main.thread.getUncaughtExceptionHandler().uncaughtException(main.thread, error);
      }
    } finally {
      exit();
    }
  }

  private void runCallbacks() {
    while (!hasEnded()) {
      try {
        callbacks.take().run();
      } catch (InterruptedException ignored) {
        // Only the end of the process stops a binder thread.
      } catch (RuntimeException failure) {
        android.util.Log.e("JavaBinder", "*** Uncaught remote exception!", failure);
      }
    }
  }

  /** Runs a call from the system to the app, as a binder thread would. */
  public void onBinderThread(Runnable callback) {
    callbacks.add(callback);
  }

  public void onMainThread(Runnable task) {
    Handler.createAsync(Looper.getMainLooper()).post(task);
    mainPoller.wake();
  }

  public ClassLoader classLoader() {
    return loader;
  }

  boolean hasNativeLibrary(String file) {
    return code.hasNativeLibrary(file);
  }

  public AppThread main() {
    return main;
  }

  public boolean isMainIdle() {
    return mainPoller != null && mainPoller.isPolling();
  }

  /** Changes whenever the main thread is done with a message. */
  public long mainProgress() {
    return mainPoller == null ? 0 : mainPoller.polls();
  }

  @Override
  public void uncaught(Thread thread, Throwable error) {
    if (hasEnded() && thread == Thread.currentThread()) {
      // The app's own handler is code of the ended process too.
      thread.setUncaughtExceptionHandler((dying, unwinding) -> {});
    }
    if (hasEnded() || reported == error) {
      return;
    }
    for (Throwable link :
        error instanceof OutOfMemoryError ? List.of(error) : StackText.chain(error)) {
      if (link instanceof OutOfMemoryError) {
        reserve = null;
      }
    }
    Optional<OwnLimits.Met> limit = OwnLimits.behind(error);
    if (limit.isPresent()) {
      Logcat.system('W', "tapswarm", StackText.of(error));
      meet(limit.get());
    } else if (reported == null) {
      reported = error;
      CrashReports.fatalException(packageName, thread, error);
    }
  }

  private void meet(OwnLimits.Met limit) {
    fatalLimit = limit;
    OwnLimits.note(limit);
    end(Ending.MET_OWN_LIMIT);
  }

  /** Android's default handler, which coroutines and RxJava also call directly. */
  private void die(Thread thread, Throwable error) {
    uncaught(thread, error);
    end(Ending.CRASHED);
  }

  @Override
  public void exit() {
    end(hasCrashed() ? Ending.CRASHED : Ending.EXITED);
  }

  /** The app's own handler may still be running, and may never end the process. */
  public boolean hasCrashed() {
    return reported != null;
  }

  @Override
  public void startingThread() {
    if (AppThread.alive().size() >= MAX_THREADS) {
      throw new Unsupported("The app has started more than " + MAX_THREADS + " threads");
    }
  }

  @Override
  public void usingNetwork(String hostToResolve) throws IOException {
    NetworkAccess.check(connectivity, hostToResolve);
  }

  @Override
  public boolean hasEnded() {
    return ending != null;
  }

  /** Null while the process runs. */
  public Ending ending() {
    return ending;
  }

  /** The limit that ended the process, or null. */
  public OwnLimits.Met fatalLimit() {
    return fatalLimit;
  }

  /** Stops the app's code. The first reason given stands. */
  public synchronized void end(Ending reason) {
    if (ending == null) {
      loader.stopCode();
      ending = reason;
    }
  }

  @Override
  public void cleanAtEnd(Cleaner.Cleanable resource) {
    resources.add(resource);
  }

  /** Waits for the threads of an ended process, and cleans up. False if the JVM is now unfit. */
  public boolean cleanUp() {
    boolean haveThreadsEnded = Remains.awaitThreads(this);
    Logcat.system(
        'I', "ActivityManager", "Process " + packageName + " (pid " + lastPid + ") has died");
    current = null;
    // A full heap may have struck while a class of the framework was being initialised.
    return haveThreadsEnded && reserve != null && Remains.clear(List.copyOf(resources));
  }
}
