package org.example.ledger;

import android.content.Context;
import android.content.Intent;
import android.net.Uri;
import android.os.Bundle;
import java.math.BigDecimal;

/** One expense, which can be split, shared or deleted. */
public final class DetailActivity extends LedgerActivity {
  private Expense expense;
  private int people = 1;

  static Intent showing(Context context, Expense expense) {
    return new Intent(context, DetailActivity.class)
        .setData(Uri.parse("ledger://expense/" + expense.id()));
  }

  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    setContent(R.layout.detail);
    expense = ExpenseStore.of(this).find(getIntent().getData().getLastPathSegment());
    ExpenseAdapter.show(expense, findViewById(R.id.expense));
    splitAmong(1);
    onTap(R.id.fewer_people, () -> splitAmong(Math.max(1, people - 1)));
    onTap(R.id.more_people, () -> splitAmong(people + 1));
    onTap(R.id.split_in_three, () -> splitAmong(3));
    onTap(R.id.share, this::share);
    onTap(R.id.delete, () -> confirmDeletion(R.string.delete_question, this::delete));
  }

  private void splitAmong(int count) {
    people = count;
    // Planted bug: without a rounding mode, a third of most amounts has no exact value.
    BigDecimal cents = BigDecimal.valueOf(expense.cents()).divide(BigDecimal.valueOf(count));
    text(R.id.split)
        .setText(
            getResources()
                .getQuantityString(
                    R.plurals.split, count, count, Formats.money(cents.longValue())));
  }

  private void share() {
    String text = expense.title() + ": " + Formats.money(expense.cents());
    Intent send =
        new Intent(Intent.ACTION_SEND).setType("text/plain").putExtra(Intent.EXTRA_TEXT, text);
    startActivity(Intent.createChooser(send, getString(R.string.share)));
  }

  private void delete() {
    ExpenseStore.of(this).delete(expense);
    finish();
  }
}
