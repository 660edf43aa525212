package org.example.ledger;

import android.os.Bundle;

public final class LoginActivity extends LedgerActivity {
  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    setContentView(R.layout.login);
    onTap(R.id.sign_in, this::signIn);
  }

  private void signIn() {
    String email = typed(R.id.email);
    String password = typed(R.id.password);
    showWaiting(true);
    load(
        () -> Server.accepts(email, password),
        accepted -> {
          if (accepted) {
            new Account(this).signIn(email);
            open(ExpensesActivity.class);
            finish();
          } else {
            showWaiting(false);
          }
        });
  }

  private void showWaiting(boolean waiting) {
    setShown(R.id.progress, waiting);
    setShown(R.id.error, !waiting);
    findViewById(R.id.sign_in).setEnabled(!waiting);
  }
}
