package org.example.nativestart;

import android.app.Application;

/** Needs its native library before it shows anything, as a game or a Flutter app does. */
public final class EngineApplication extends Application {
  @Override
  public void onCreate() {
    super.onCreate();
    System.loadLibrary("engine");
  }
}
