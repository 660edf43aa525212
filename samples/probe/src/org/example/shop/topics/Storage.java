package org.example.shop.topics;

import android.os.Environment;
import android.os.StatFs;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Shared storage, and the app's own folder in it. */
public final class Storage extends Topic {
  private static final String FILE_NAME = "probe.txt";

  @Override
  void addButtons() {
    query("Storage state", Environment::getExternalStorageState);
    query("List storage", () -> names(Environment.getExternalStorageDirectory()));
    query("Write download", () -> write(download()));
    query("Read download", () -> read(download()));
    query("Write external", () -> write(new File(getExternalFilesDir(null), FILE_NAME)));
    query("Read external", () -> read(new File(getExternalFilesDir(null), FILE_NAME)));
    query("Has free space", () -> new StatFs(getFilesDir().getPath()).getAvailableBytes() > 0);
  }

  private static File download() {
    return new File(
        Environment.getExternalStoragePublicDirectory(Environment.DIRECTORY_DOWNLOADS), FILE_NAME);
  }

  private static List<String> names(File folder) {
    List<String> names = Arrays.asList(folder.list());
    Collections.sort(names);
    return names;
  }

  private static String write(File file) throws IOException {
    Files.write(file.toPath(), "kept".getBytes(StandardCharsets.UTF_8));
    return "written";
  }

  static String read(File file) throws IOException {
    return new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8);
  }
}
