package tapswarm.runner.system;

import android.content.Intent;
import android.os.Bundle;
import android.os.Parcel;
import android.os.Parcelable;
import android.os.RemoteException;

/** What crossing between two processes does to a call. */
final class Ipc {
  /** A call to one of the app's binder interfaces. */
  interface Call {
    void run() throws RemoteException;
  }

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

  /** The callee is in this JVM, so it cannot be out of reach. */
  static void call(Call call) {
    try {
      call.run();
    } catch (RemoteException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
