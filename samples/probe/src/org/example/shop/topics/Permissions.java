package org.example.shop.topics;

import android.Manifest;
import android.content.pm.PackageManager;

/** Runtime permissions: one that the manifest declares, and one that it does not. */
public final class Permissions extends Topic {
  @Override
  void addButtons() {
    addButtonsFor("location", Manifest.permission.ACCESS_COARSE_LOCATION);
    addButtonsFor("undeclared", Manifest.permission.RECORD_AUDIO);
  }

  private void addButtonsFor(String name, String permission) {
    query("Check " + name, () -> describe(checkSelfPermission(permission)));
    button("Request " + name, () -> requestPermissions(new String[] {permission}, 1));
  }

  @Override
  public void onRequestPermissionsResult(int request, String[] permissions, int[] grants) {
    Results.put("answer", grants.length == 0 ? "cancelled" : describe(grants[0]));
  }

  private static String describe(int grant) {
    return grant == PackageManager.PERMISSION_GRANTED ? "granted" : "denied";
  }
}
