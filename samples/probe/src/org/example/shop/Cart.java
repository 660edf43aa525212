package org.example.shop;

import android.view.View;
import java.util.concurrent.TimeUnit;

/** The failures of the home screen. */
final class Cart {
  private Cart() {}

  static void pay(View button) {
    throw new IllegalStateException("the cart is empty");
  }

  static void showMap(View button) {
    System.loadLibrary("map");
  }

  static void sync(View button) {
    try {
      Thread.sleep(TimeUnit.MINUTES.toMillis(1));
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
