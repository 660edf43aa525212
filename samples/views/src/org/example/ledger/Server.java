package org.example.ledger;

import android.os.SystemClock;
import java.util.List;

/** Stands in for a back end: it is slow, and needs no network. */
final class Server {
  private static final long ROUND_TRIP_MILLIS = 1500;
  private static final int BACKUP_ROUND_TRIPS = 20;

  private Server() {}

  static boolean accepts(String email, String password) {
    roundTrip();
    return email.endsWith("@ledger.example") && password.equals("count-the-pennies");
  }

  static Report report(List<Expense> expenses) {
    roundTrip();
    return new Report(expenses);
  }

  static void backUp() {
    for (int trip = 0; trip < BACKUP_ROUND_TRIPS; trip++) {
      roundTrip();
    }
  }

  private static void roundTrip() {
    SystemClock.sleep(ROUND_TRIP_MILLIS);
  }
}
