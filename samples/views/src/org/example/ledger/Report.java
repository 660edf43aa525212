package org.example.ledger;

import java.time.YearMonth;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Spending by category and by month. */
final class Report {
  private final Map<Category, Long> byCategory = new EnumMap<>(Category.class);
  private final Map<YearMonth, Long> byMonth = new HashMap<>();

  Report(List<Expense> expenses) {
    for (Expense expense : expenses) {
      byCategory.merge(expense.category(), expense.cents(), Long::sum);
      byMonth.merge(YearMonth.from(expense.date()), expense.cents(), Long::sum);
    }
  }

  long total() {
    return byCategory.values().stream().mapToLong(Long::longValue).sum();
  }

  long spentOn(Category category) {
    return byCategory.getOrDefault(category, 0L);
  }

  long spentThisMonth() {
    return byMonth.getOrDefault(YearMonth.now(), 0L);
  }

  long changeSinceLastMonth() {
    // Planted bug: a month without expenses has no entry.
    long lastMonth = byMonth.get(YearMonth.now().minusMonths(1));
    return spentThisMonth() - lastMonth;
  }
}
