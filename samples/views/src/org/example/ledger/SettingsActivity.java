package org.example.ledger;

import android.os.Bundle;
import android.widget.Switch;
import android.widget.Toast;

public final class SettingsActivity extends LedgerActivity {
  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    setContent(R.layout.settings);
    Account account = new Account(this);
    Switch hideTotal = findViewById(R.id.hide_total);
    hideTotal.setChecked(account.hidesTotal());
    hideTotal.setOnCheckedChangeListener((view, checked) -> account.setHidesTotal(checked));
    onTap(R.id.back_up, this::backUp);
    onTap(
        R.id.delete_all,
        () -> confirmDeletion(R.string.delete_all_question, ExpenseStore.of(this)::deleteAll));
    onTap(
        R.id.sign_out,
        () -> {
          account.signOut();
          open(LoginActivity.class);
          finishAffinity();
        });
  }

  private void backUp() {
    // Planted bug: this waits for the server on the main thread.
    Server.backUp();
    Toast.makeText(this, R.string.backed_up, Toast.LENGTH_SHORT).show();
  }
}
