package tapswarm.runner.providers;

import android.content.ContentValues;
import android.database.Cursor;
import android.database.MatrixCursor;
import android.net.Uri;
import android.os.Bundle;
import android.os.ParcelFileDescriptor;
import android.provider.DocumentsContract;
import android.provider.DocumentsContract.Document;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import tapswarm.boot.PhonePaths;

/**
 * Shared storage as the system's file picker hands it out, with ids such as {@code primary:DCIM}.
 */
public final class DocumentsProvider extends SystemProvider {
  static final String AUTHORITY = DocumentsContract.EXTERNAL_STORAGE_PROVIDER_AUTHORITY;

  private static final String VOLUME = "primary:";
  private static final String[] COLUMNS = {
    Document.COLUMN_DOCUMENT_ID,
    Document.COLUMN_MIME_TYPE,
    Document.COLUMN_DISPLAY_NAME,
    Document.COLUMN_LAST_MODIFIED,
    Document.COLUMN_FLAGS,
    Document.COLUMN_SIZE
  };

  public static Uri sample(String type) {
    File file = SampleFiles.TEXT;
    if (type.startsWith("image") || type.startsWith("audio")) {
      file = type.startsWith("image") ? SampleFiles.PHOTOS.getFirst() : SampleFiles.SOUND;
    }
    return DocumentsContract.buildDocumentUri(AUTHORITY, idOf(file));
  }

  public static Uri sampleTree() {
    return DocumentsContract.buildTreeDocumentUri(
        AUTHORITY, idOf(SampleFiles.TEXT.getParentFile()));
  }

  /** {@code name} may be null. */
  public static Uri create(String name) {
    return DocumentsContract.buildDocumentUri(
        AUTHORITY, idOf(create(SampleFiles.TEXT.getParentFile(), name, false)));
  }

  private static File create(File folder, String name, boolean isFolder) {
    File file =
        new File(
            folder, android.os.FileUtils.buildValidFatFilename(Objects.toString(name, "Untitled")));
    (isFolder ? file : folder).mkdirs();
    try {
      file.createNewFile();
    } catch (IOException unwritable) {
      android.util.Log.w("Documents", "Could not create " + file, unwritable);
    }
    return file;
  }

  private static String idOf(File file) {
    return VOLUME
        + file.getPath().substring(PhonePaths.SHARED_STORAGE.length()).replaceFirst("^/", "");
  }

  private static File fileOf(Uri uri) {
    String id = DocumentsContract.getDocumentId(uri);
    return new File(PhonePaths.SHARED_STORAGE, id.substring(id.indexOf(':') + 1));
  }

  @Override
  public Cursor query(
      Uri uri, String[] columns, String selection, String[] arguments, String order) {
    File subject = fileOf(uri);
    File[] files =
        "children".equals(uri.getLastPathSegment()) ? subject.listFiles() : new File[] {subject};
    MatrixCursor rows = new MatrixCursor(columns == null ? COLUMNS : columns);
    for (File file :
        files == null
            ? new File[0]
            : Arrays.stream(files).filter(File::exists).sorted().toArray(File[]::new)) {
      rows.newRow()
          .add(Document.COLUMN_DOCUMENT_ID, idOf(file))
          .add(Document.COLUMN_MIME_TYPE, SampleFiles.mimeType(file))
          .add(Document.COLUMN_DISPLAY_NAME, file.getName())
          .add(Document.COLUMN_LAST_MODIFIED, file.lastModified())
          .add(
              Document.COLUMN_FLAGS,
              Document.FLAG_SUPPORTS_DELETE
                  | (file.isDirectory()
                      ? Document.FLAG_DIR_SUPPORTS_CREATE
                      : Document.FLAG_SUPPORTS_WRITE))
          .add(Document.COLUMN_SIZE, file.length());
    }
    return rows;
  }

  @Override
  public Bundle call(String method, String argument, Bundle extras) {
    Bundle result = new Bundle();
    Uri uri = extras == null ? null : extras.getParcelable(DocumentsContract.EXTRA_URI, Uri.class);
    if (DocumentsContract.METHOD_CREATE_DOCUMENT.equals(method)) {
      boolean isFolder = Document.MIME_TYPE_DIR.equals(extras.getString(Document.COLUMN_MIME_TYPE));
      File created = create(fileOf(uri), extras.getString(Document.COLUMN_DISPLAY_NAME), isFolder);
      result.putParcelable(
          DocumentsContract.EXTRA_URI,
          DocumentsContract.buildDocumentUriMaybeUsingTree(uri, idOf(created)));
    } else if (DocumentsContract.METHOD_DELETE_DOCUMENT.equals(method)) {
      android.os.FileUtils.deleteContentsAndDir(fileOf(uri));
    }
    return result;
  }

  @Override
  public ParcelFileDescriptor openFile(Uri uri, String mode) throws FileNotFoundException {
    return ParcelFileDescriptor.open(fileOf(uri), ParcelFileDescriptor.parseMode(mode));
  }

  @Override
  public String getType(Uri uri) {
    return uri.getPathSegments().contains("document") ? SampleFiles.mimeType(fileOf(uri)) : null;
  }

  @Override
  public Uri insert(Uri uri, ContentValues values) {
    throw unsupportedOnPhones("Insert");
  }

  @Override
  public int update(Uri uri, ContentValues values, String selection, String[] arguments) {
    throw unsupportedOnPhones("Update");
  }

  @Override
  public int delete(Uri uri, String selection, String[] arguments) {
    throw unsupportedOnPhones("Delete");
  }

  private static RuntimeException unsupportedOnPhones(String operation) {
    return tapswarm.runner.log.OwnLimits.asOnPhones(
        new UnsupportedOperationException(operation + " not supported"));
  }
}
