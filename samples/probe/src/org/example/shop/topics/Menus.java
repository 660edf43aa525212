package org.example.shop.topics;

import android.app.AlertDialog;
import android.view.ContextMenu;
import android.view.Menu;
import android.view.MenuItem;
import android.view.View;
import android.widget.EditText;
import android.widget.PopupMenu;
import android.widget.Toast;
import org.example.shop.R;

/** Windows above an activity: dialogs, menus and a toast. */
public final class Menus extends Topic {
  private static final String[] COLOURS = {"Red", "Green", "Blue"};

  @Override
  void addButtons() {
    button("Alert dialog", this::showAlert);
    button("List dialog", this::showList);
    button("Text dialog", this::showTextDialog);
    button("Toast", () -> Toast.makeText(this, "A toast", Toast.LENGTH_SHORT).show());
    button("Open options", this::openOptionsMenu);
    button("Popup menu", this::showPopup);
    registerForContextMenu(button("Hold for menu", () -> Results.put("context", "only tapped")));
  }

  private void showAlert() {
    new AlertDialog.Builder(this)
        .setMessage("Go on?")
        .setPositiveButton("Yes", (dialog, button) -> Results.put("dialog", "Yes"))
        .setNegativeButton("No", (dialog, button) -> Results.put("dialog", "No"))
        .setOnCancelListener(dialog -> Results.put("dialog", "cancelled"))
        .show();
  }

  private void showList() {
    new AlertDialog.Builder(this)
        .setItems(COLOURS, (dialog, index) -> Results.put("dialog", COLOURS[index]))
        .show();
  }

  private void showTextDialog() {
    EditText note = new EditText(this);
    note.setId(R.id.note);
    new AlertDialog.Builder(this)
        .setView(note)
        .setPositiveButton("Save", (dialog, button) -> Results.put("dialog", note.getText()))
        .show();
  }

  private void showPopup() {
    PopupMenu popup = new PopupMenu(this, findViewById(R.id.fields));
    addColours(popup.getMenu());
    popup.setOnMenuItemClickListener(item -> chosen("popup", item));
    popup.show();
  }

  @Override
  public boolean onCreateOptionsMenu(Menu menu) {
    menu.add("Star").setShowAsAction(MenuItem.SHOW_AS_ACTION_ALWAYS);
    addColours(menu);
    return true;
  }

  @Override
  public boolean onOptionsItemSelected(MenuItem item) {
    return chosen("option", item);
  }

  @Override
  public void onCreateContextMenu(ContextMenu menu, View view, ContextMenu.ContextMenuInfo info) {
    addColours(menu);
  }

  @Override
  public boolean onContextItemSelected(MenuItem item) {
    return chosen("context", item);
  }

  private static void addColours(Menu menu) {
    for (String colour : COLOURS) {
      menu.add(colour);
    }
  }

  private static boolean chosen(String menu, MenuItem item) {
    Results.put(menu, item.getTitle());
    return true;
  }
}
