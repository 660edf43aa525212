package org.example.shop;

import android.os.Bundle;

/** Its first row leads on too, so that a repeated tap shows. */
public final class Second extends RowScreen {
  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    title.setOnClickListener(view -> open(Third.class));
  }
}
