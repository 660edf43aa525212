package org.example.attic;

import android.app.Activity;
import android.app.AlertDialog;
import android.os.Bundle;
import android.widget.CheckBox;
import android.widget.EditText;

/** Each thing is used in another way, so that a bug can be planted behind each kind of step. */
public final class ThingActivity extends Activity {
  private Page page;

  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    String thing = getIntent().getStringExtra("thing");
    page = new Page(this, thing);
    switch (thing) {
      case "Lamp" -> page.button("Switch it on", this::light);
      case "Album" -> showAlbum();
      case "Scales" -> page.button("Weigh the flour", () -> page.say(Units.ounces(500)));
      case "Safe" -> showSafe();
      case "Toolkit" -> page.button("Give it away", this::askToGiveAway);
      case "Globe" -> showGlobe();
      case "Timer" -> showTimer();
      case "Cookbook" -> showCookbook();
      default -> showKite();
    }
  }

  private void light() {
    page.say("The lamp glows.");
  }

  private void showAlbum() {
    page.say("The pictures have faded.");
  }

  private void showSafe() {
    EditText code = page.add(new EditText(this));
    code.setHint("Code word");
    page.button("Unlock", () -> unlock(code.getText().toString()));
  }

  private void unlock(String word) {
    if (!word.isEmpty()) {
      page.say("The safe stays shut.");
    }
  }

  private void askToGiveAway() {
    new AlertDialog.Builder(this)
        .setTitle("Give the toolkit away?")
        .setPositiveButton("Give", (dialog, which) -> page.say("A neighbour has it."))
        .setNegativeButton("Keep", null)
        .show();
  }

  private void showGlobe() {
    page.button("Spin", () -> page.say("It turns."))
        .setOnLongClickListener(
            view -> {
              page.say("It stops under your finger.");
              return true;
            });
  }

  private void showTimer() {
    CheckBox loud = page.add(new CheckBox(this));
    loud.setText("Loud");
    page.button("Ring", () -> ring(loud.isChecked()));
  }

  private void ring(boolean isLoud) {
    if (isLoud) {
      page.say("The whole house hears it.");
    }
  }

  private void showCookbook() {
    String dishes = "Soup Stew Pie Bread Cake Jam Tart Roast Salad Curry Scones Pudding Pickles";
    for (String dish : dishes.split(" ")) {
      page.button(dish, () -> page.say("The page is stained."));
    }
    page.button("Index", () -> page.say("The index is torn out."));
  }

  private void showKite() {
    page.button("Fly it", () -> page.say("There is no wind."));
  }
}
