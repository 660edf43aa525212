package org.example.shop.topics;

import android.app.SearchManager;
import android.content.Intent;
import android.graphics.Bitmap;
import android.net.Uri;
import android.provider.ContactsContract.Contacts;
import android.provider.MediaStore;
import java.io.IOException;

/** Pickers, and intents that other apps take. */
public final class OtherApps extends Topic {
  private static final int IMAGE = 1;
  private static final int CONTACT = 2;
  private static final int PHOTO = 3;

  @Override
  void addButtons() {
    Intent page = new Intent(Intent.ACTION_VIEW, Uri.parse("http://example.com/"));
    Intent text =
        new Intent(Intent.ACTION_SEND).setType("text/plain").putExtra(Intent.EXTRA_TEXT, "hello");
    picker("Pick image", new Intent(Intent.ACTION_GET_CONTENT).setType("image/*"), IMAGE);
    picker("Pick contact", new Intent(Intent.ACTION_PICK, Contacts.CONTENT_URI), CONTACT);
    picker("Take photo", new Intent(MediaStore.ACTION_IMAGE_CAPTURE), PHOTO);
    picker("Pick place", new Intent(Intent.ACTION_PICK, Uri.parse("geo:0,0")), IMAGE);
    button("View page", () -> startActivity(page));
    button("Share text", () -> startActivity(Intent.createChooser(text, "Share")));
    query("Has browser", () -> page.resolveActivity(getPackageManager()) != null);
    query("Searchable", () -> getSystemService(SearchManager.class).getSearchablesInGlobalSearch());
    query(
        "Unknown action",
        () -> {
          startActivity(new Intent("org.example.shop.NOBODY_TAKES_THIS"));
          return "started";
        });
  }

  private void picker(String label, Intent intent, int request) {
    button(label, () -> startActivityForResult(intent, request));
  }

  @Override
  protected void onActivityResult(int request, int result, Intent data) {
    Results.attempt("picked", () -> result == RESULT_OK ? describe(request, data) : "nothing");
  }

  private String describe(int request, Intent data) throws IOException {
    if (request == IMAGE) {
      return "image " + Providers.imageSize(this, data.getData());
    }
    if (request == CONTACT) {
      return "contact " + Providers.column(this, data.getData(), Contacts.DISPLAY_NAME);
    }
    Bitmap thumbnail = data.getParcelableExtra("data");
    return "photo " + thumbnail.getWidth() + "x" + thumbnail.getHeight();
  }
}
