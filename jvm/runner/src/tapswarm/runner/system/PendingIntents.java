package tapswarm.runner.system;

import android.app.ActivityManager;
import android.app.PendingIntent;
import android.content.IIntentSender;
import android.content.Intent;
import android.os.Binder;
import android.os.IBinder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The intents that the app has left with the system, to be sent later. */
final class PendingIntents {
  private static final int MAX_KEPT = 2000;
  private static final int LOOKUP_FLAGS =
      PendingIntent.FLAG_NO_CREATE
          | PendingIntent.FLAG_CANCEL_CURRENT
          | PendingIntent.FLAG_UPDATE_CURRENT;

  private record Key(int kind, int requestCode, int flags, Intent.FilterComparison intent) {}

  private final class Pending extends IIntentSender.Default {
    final Binder binder = new Binder();
    final Key key;
    Intent[] intents;
    String[] types;

    /** The activity whose result it is, if it is one. */
    IBinder activity;

    String who;

    Pending(Key key) {
      this.key = key;
      binder.attachInterface(this, IIntentSender.class.getName());
    }

    @Override
    public IBinder asBinder() {
      return binder;
    }
  }

  private final SystemServer system;
  private final List<Pending> kept = new ArrayList<>();

  PendingIntents(SystemServer system) {
    this.system = system;
  }

  /** Null if the flags ask only for an existing one, and there is none. */
  IIntentSender get(
      int kind,
      IBinder activity,
      String who,
      int requestCode,
      Intent[] intents,
      String[] types,
      int flags) {
    Intent filter = intents[intents.length - 1].cloneFilter();
    Key key =
        new Key(kind, requestCode, flags & ~LOOKUP_FLAGS, new Intent.FilterComparison(filter));
    if ((flags & PendingIntent.FLAG_CANCEL_CURRENT) != 0) {
      kept.removeIf(pending -> pending.key.equals(key));
    }
    Pending pending = kept.stream().filter(each -> each.key.equals(key)).findFirst().orElse(null);
    if (pending == null) {
      if ((flags & PendingIntent.FLAG_NO_CREATE) != 0) {
        return null;
      }
      if (kept.size() == MAX_KEPT) {
        kept.removeFirst();
      }
      pending = new Pending(key);
      kept.add(pending);
    } else if ((flags & PendingIntent.FLAG_UPDATE_CURRENT) == 0) {
      return pending;
    }
    pending.intents = Arrays.stream(intents).map(Ipc::copy).toArray(Intent[]::new);
    pending.types = types;
    pending.activity = activity;
    pending.who = who;
    return pending;
  }

  void cancel(IIntentSender sender) {
    kept.remove(sender);
  }

  void cancelAll() {
    kept.clear();
  }

  ActivityManager.PendingIntentInfo describe(IIntentSender sender) {
    Key key = ((Pending) sender).key;
    boolean isImmutable = (key.flags & PendingIntent.FLAG_IMMUTABLE) != 0;
    return new ActivityManager.PendingIntentInfo(
        system.app.packageName(), InstalledApp.UID, isImmutable, key.kind);
  }

  /** {@code code} is the request code of an activity that is started, or a result's code. */
  int send(IIntentSender sender, Intent fillIn, IBinder source, String who, int code) {
    if (!(sender instanceof Pending pending) || !kept.contains(pending)) {
      return ActivityManager.START_CANCELED;
    }
    int flags = pending.key.flags;
    if ((flags & PendingIntent.FLAG_ONE_SHOT) != 0) {
      kept.remove(pending);
    }
    Intent[] intents = pending.intents.clone();
    int last = intents.length - 1;
    Intent intent = Ipc.copy(intents[last]);
    if (fillIn != null && (flags & PendingIntent.FLAG_IMMUTABLE) == 0) {
      intent.fillIn(Ipc.copy(fillIn), flags);
    }
    intents[last] = intent;
    String type = pending.types == null ? null : pending.types[last];
    int kind = pending.key.kind;
    if (kind == ActivityManager.INTENT_SENDER_ACTIVITY && last == 0) {
      system.activityTasks.start(intent, type, source, who, code);
    } else if (kind == ActivityManager.INTENT_SENDER_ACTIVITY) {
      system.activityTasks.startAll(intents, pending.types, source);
    } else if (kind == ActivityManager.INTENT_SENDER_ACTIVITY_RESULT) {
      system
          .tasks
          .find(pending.activity)
          .map(record -> new ActivityRecord.Caller(record, pending.who, pending.key.requestCode))
          .ifPresent(caller -> caller.receive(code, intent));
    } else if (kind == ActivityManager.INTENT_SENDER_BROADCAST) {
      system.broadcasts.send(intent, type);
    } else {
      system.services.start(intent, type);
    }
    return ActivityManager.START_SUCCESS;
  }
}
