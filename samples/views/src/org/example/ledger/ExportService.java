package org.example.ledger;

import android.app.IntentService;
import android.content.Context;
import android.content.Intent;
import android.os.Handler;
import android.widget.Toast;
import java.io.File;
import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** Writes the expenses to a CSV file, on a thread of its own. */
public final class ExportService extends IntentService {
  public ExportService() {
    super("export");
  }

  @Override
  protected void onHandleIntent(Intent intent) {
    List<Expense> expenses = ExpenseStore.of(this).all();
    // Planted bug: the file is named after the newest expense, and there may be none.
    File file = new File(getExternalFilesDir(null), "ledger-" + expenses.get(0).date() + ".csv");
    try (Writer csv = new FileWriter(file)) {
      for (Expense expense : expenses) {
        String quotedTitle = '"' + expense.title().replace("\"", "\"\"") + '"';
        csv.write(expense.date() + "," + quotedTitle + "," + expense.cents() + "\n");
      }
      tell(getString(R.string.exported, file.getName()));
    } catch (IOException failure) {
      tell(getString(R.string.not_exported, failure.getMessage()));
    }
  }

  private void tell(String message) {
    Context app = getApplicationContext();
    new Handler(getMainLooper())
        .post(() -> Toast.makeText(app, message, Toast.LENGTH_SHORT).show());
  }
}
