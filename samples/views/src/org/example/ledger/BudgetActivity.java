package org.example.ledger;

import android.os.Bundle;

public final class BudgetActivity extends LedgerActivity {
  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    setContent(R.layout.budget);
    onTap(R.id.save, this::save);
    onTap(R.id.remove_budget, () -> setBudget(0));
  }

  private void save() {
    // Planted bug: the field may be empty, or hold a fraction or too many digits.
    setBudget(Integer.parseInt(typed(R.id.limit)) * 100L);
  }

  private void setBudget(long cents) {
    new Account(this).setBudgetCents(cents);
    finish();
  }
}
