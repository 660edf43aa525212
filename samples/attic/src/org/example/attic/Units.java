package org.example.attic;

/** Sums that know nothing of screens. */
final class Units {
  private Units() {}

  static String ounces(int grams) {
    return grams / 28 + " ounces";
  }
}
