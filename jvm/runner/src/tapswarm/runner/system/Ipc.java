package tapswarm.runner.system;

import android.content.Intent;
import android.os.Bundle;
import android.os.Parcel;
import android.os.Parcelable;
import android.os.RemoteException;
import android.os.TransactionTooLargeException;

/** What crossing between two processes does to a call. */
final class Ipc {
  /** A call to one of the app's binder interfaces. */
  interface Call {
    void run() throws RemoteException;
  }

  private static final int MAX_BYTES = 1 << 20;

  private Ipc() {}

  /** No object is shared between processes, and one that cannot be parcelled fails here. */
  static <T extends Parcelable> T copy(T value, Parcelable.Creator<T> creator) {
    if (value == null) {
      return null;
    }
    Parcel parcel = Parcel.obtain();
    try {
      value.writeToParcel(parcel, 0);
      parcel.setDataPosition(0);
      return creator.createFromParcel(parcel);
    } finally {
      parcel.recycle();
    }
  }

  static Intent copy(Intent intent) {
    return copy(intent, Intent.CREATOR);
  }

  static Bundle copy(Bundle bundle) {
    return copy(bundle, Bundle.CREATOR);
  }

  /** A phone's binder takes about a megabyte for all of a process's calls together. */
  static void requireFits(Parcelable value) throws TransactionTooLargeException {
    Parcel parcel = Parcel.obtain();
    parcel.writeTypedObject(value, 0);
    int size = parcel.dataSize();
    parcel.recycle();
    if (size > MAX_BYTES) {
      throw new TransactionTooLargeException("data parcel size " + size + " bytes");
    }
  }

  /** The callee is in this JVM, so it cannot be out of reach. */
  static void call(Call call) {
    try {
      call.run();
    } catch (RemoteException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
