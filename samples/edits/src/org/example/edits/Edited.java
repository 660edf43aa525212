package org.example.edits;

import android.app.Activity;
import java.util.List;

/** A method for each kind of edit that a comparison of two builds must find, or must not. */
public final class Edited extends Activity {
  static final class Step1 {
    static void go() {}
  }

  static final class Step2 {
    static void go() {}
  }

  List<Runnable> addLambda() {
    return List.of(() -> setTitle("kept"));
  }

  Runnable untouched(int id) {
    setContentView(id == R.id.zenith ? R.layout.untouched : R.layout.edited);
    return () -> findViewById(R.id.zenith);
  }

  void callSibling() {
    Step1.go();
  }

  void catchOther(String text) {
    try {
      Integer.parseInt(text);
    } catch (IllegalArgumentException wrong) {
      finish();
    }
  }

  void catchLess(String text) {
    try { // The first parse is guarded too.
      Short.parseShort(text);
      Long.parseLong(text);
    } catch (NumberFormatException wrong) {
      finish();
    }
  }

  List<Runnable> twins() {
    return List.of(
        new Runnable() {
          @Override
          public void run() {
            setTitle("save");
          }
        },
        new Runnable() {
          @Override
          public void run() {
            setTitle("delete");
          }
        });
  }

  @Override
  public String toString() {
    return "overridden";
  }
}
