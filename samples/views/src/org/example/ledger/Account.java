package org.example.ledger;

import android.content.Context;
import android.content.SharedPreferences;

/** The session and the settings, in shared preferences. */
final class Account {
  private static final String EMAIL = "email";
  private static final String BUDGET = "budget";
  private static final String HIDES_TOTAL = "hides_total";

  private final SharedPreferences preferences;

  Account(Context context) {
    preferences = context.getSharedPreferences("account", Context.MODE_PRIVATE);
  }

  boolean isSignedIn() {
    return preferences.contains(EMAIL);
  }

  void signIn(String email) {
    preferences.edit().putString(EMAIL, email).apply();
  }

  void signOut() {
    preferences.edit().remove(EMAIL).apply();
  }

  long budgetCents() {
    return preferences.getLong(BUDGET, 0);
  }

  void setBudgetCents(long cents) {
    preferences.edit().putLong(BUDGET, cents).apply();
  }

  boolean hidesTotal() {
    return preferences.getBoolean(HIDES_TOTAL, false);
  }

  void setHidesTotal(boolean hides) {
    preferences.edit().putBoolean(HIDES_TOTAL, hides).apply();
  }
}
