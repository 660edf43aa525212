package org.example.ledger;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.OptionalLong;

/** Amounts and dates, as the screens show and read them. */
final class Formats {
  private static final String AMOUNT = "[0-9]{1,7}(\\.[0-9]{1,2})?";
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("d MMM yyyy", Locale.US);

  private Formats() {}

  static String money(long cents) {
    return String.format(Locale.US, "$%,.2f", BigDecimal.valueOf(cents, 2));
  }

  static OptionalLong parseCents(String amount) {
    if (!amount.matches(AMOUNT)) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(new BigDecimal(amount).movePointRight(2).longValue());
  }

  static String date(LocalDate date) {
    return DATE.format(date);
  }
}
