package org.example.ledger;

import android.app.AlertDialog;
import android.os.Bundle;
import android.widget.ArrayAdapter;
import android.widget.Spinner;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

public final class NewExpenseActivity extends LedgerActivity {
  private static final String DATE = "date";

  private LocalDate date;

  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    setContent(R.layout.new_expense);
    List<String> categories = new ArrayList<>();
    for (Category category : Category.values()) {
      categories.add(getString(category.label));
    }
    this.<Spinner>findViewById(R.id.category)
        .setAdapter(
            new ArrayAdapter<>(this, android.R.layout.simple_spinner_dropdown_item, categories));
    setDate(LocalDate.now());
    onTap(R.id.date, this::pickDate);
    onTap(R.id.save, this::save);
  }

  private void setDate(LocalDate chosen) {
    date = chosen;
    text(R.id.date).setText(Formats.date(chosen));
  }

  private void pickDate() {
    String[] choices = getResources().getStringArray(R.array.days_ago);
    new AlertDialog.Builder(this)
        .setTitle(R.string.date)
        .setItems(choices, (dialog, daysAgo) -> setDate(LocalDate.now().minusDays(daysAgo)))
        .show();
  }

  private void save() {
    String title = typed(R.id.purpose);
    OptionalLong cents = Formats.parseCents(typed(R.id.amount));
    if (title.isEmpty() || !cents.isPresent()) {
      text(R.id.error).setText(title.isEmpty() ? R.string.needs_purpose : R.string.needs_amount);
      setShown(R.id.error, true);
      return;
    }
    Spinner categories = findViewById(R.id.category);
    Category category = Category.values()[categories.getSelectedItemPosition()];
    ExpenseStore.of(this).add(title, cents.getAsLong(), category, date);
    finish();
  }

  @Override
  protected void onSaveInstanceState(Bundle state) {
    super.onSaveInstanceState(state);
    state.putString(DATE, Formats.date(date));
  }

  @Override
  protected void onRestoreInstanceState(Bundle state) {
    super.onRestoreInstanceState(state);
    // Planted bug: the date was saved as it is shown, and is read as ISO 8601.
    setDate(LocalDate.parse(state.getString(DATE)));
  }
}
