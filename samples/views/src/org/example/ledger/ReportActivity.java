package org.example.ledger;

import android.app.AlertDialog;
import android.os.Bundle;
import android.view.View;
import android.view.ViewGroup;
import android.widget.ProgressBar;
import android.widget.TextView;

/** A bar for each category, once the server has answered. */
public final class ReportActivity extends LedgerActivity {
  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    setContent(R.layout.report);
    load(() -> Server.report(ExpenseStore.of(this).all()), this::show);
  }

  private void show(Report report) {
    setShown(R.id.progress, false);
    setShown(R.id.loaded, true);
    for (Category category : Category.values()) {
      addBar(category, report.spentOn(category), report.total());
    }
    onTap(R.id.compare, () -> compare(report));
  }

  private void addBar(Category category, long cents, long totalCents) {
    ViewGroup bars = findViewById(R.id.bars);
    View row = getLayoutInflater().inflate(R.layout.report_row, bars, false);
    row.<TextView>findViewById(R.id.title).setText(category.label);
    row.<TextView>findViewById(R.id.cost).setText(Formats.money(cents));
    ProgressBar bar = row.findViewById(R.id.bar);
    bar.setProgressTintList(getColorStateList(category.colour));
    bar.setProgress((int) (cents * bar.getMax() / Math.max(1, totalCents)));
    bars.addView(row);
  }

  private void compare(Report report) {
    new AlertDialog.Builder(this)
        .setMessage(getString(R.string.change, Formats.money(report.changeSinceLastMonth())))
        .setPositiveButton(android.R.string.ok, null)
        .show();
  }
}
