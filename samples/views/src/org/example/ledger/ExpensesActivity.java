package org.example.ledger;

import android.content.Intent;
import android.os.Bundle;
import android.view.Menu;
import android.view.MenuItem;
import android.widget.ListView;
import java.util.List;

/** The first screen: this month's total above the list of expenses. */
public final class ExpensesActivity extends LedgerActivity {
  private ExpenseAdapter adapter;

  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    if (!new Account(this).isSignedIn()) {
      open(LoginActivity.class);
      finish();
      return;
    }
    setContent(R.layout.expenses);
    adapter = new ExpenseAdapter(this);
    ListView list = findViewById(R.id.expenses);
    list.setAdapter(adapter);
    list.setEmptyView(findViewById(R.id.empty));
    list.setOnItemClickListener(
        (parent, row, position, id) ->
            startActivity(DetailActivity.showing(this, adapter.getItem(position))));
    onTap(R.id.add, () -> open(NewExpenseActivity.class));
    onTap(R.id.open_report, () -> open(ReportActivity.class));
    onTap(R.id.open_budget, () -> open(BudgetActivity.class));
  }

  @Override
  protected void onResume() {
    super.onResume();
    load(ExpenseStore.of(this)::all, this::show);
  }

  private void show(List<Expense> expenses) {
    adapter.clear();
    adapter.addAll(expenses);
    Account account = new Account(this);
    long spent = new Report(expenses).spentThisMonth();
    long budget = account.budgetCents();
    text(R.id.total)
        .setText(account.hidesTotal() ? getString(R.string.hidden) : Formats.money(spent));
    text(R.id.remaining)
        .setText(
            budget == 0
                ? getString(R.string.no_budget)
                : getString(R.string.budget_left, Formats.money(budget - spent)));
  }

  @Override
  public boolean onCreateOptionsMenu(Menu menu) {
    getMenuInflater().inflate(R.menu.expenses, menu);
    return true;
  }

  @Override
  public boolean onOptionsItemSelected(MenuItem item) {
    if (item.getItemId() == R.id.settings) {
      open(SettingsActivity.class);
    } else if (item.getItemId() == R.id.export) {
      startService(new Intent(this, ExportService.class));
    } else {
      return super.onOptionsItemSelected(item);
    }
    return true;
  }
}
