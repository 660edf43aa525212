package org.example.ledger;

import android.content.Context;
import android.view.View;
import android.view.ViewGroup;
import android.widget.ArrayAdapter;
import android.widget.TextView;

final class ExpenseAdapter extends ArrayAdapter<Expense> {
  ExpenseAdapter(Context context) {
    super(context, R.layout.expense_row, R.id.title);
  }

  @Override
  public View getView(int position, View recycled, ViewGroup list) {
    View row = super.getView(position, recycled, list);
    show(getItem(position), row);
    return row;
  }

  static void show(Expense expense, View row) {
    Context context = row.getContext();
    String category = context.getString(expense.category().label);
    TextView badge = row.findViewById(R.id.badge);
    badge.setText(category.substring(0, 1));
    badge.setBackgroundTintList(context.getColorStateList(expense.category().colour));
    row.<TextView>findViewById(R.id.title).setText(expense.title());
    row.<TextView>findViewById(R.id.subtitle)
        .setText(
            context.getString(R.string.category_and_date, category, Formats.date(expense.date())));
    row.<TextView>findViewById(R.id.cost).setText(Formats.money(expense.cents()));
  }
}
