package tapswarm.runner.app;

import android.content.Context;
import android.hardware.Sensor;
import android.hardware.SensorManager;
import android.os.BatteryManager;
import android.system.OsConstants;
import java.util.List;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowBatteryManager;
import org.robolectric.shadows.ShadowMediaPlayer;
import org.robolectric.shadows.ShadowOs;
import org.robolectric.shadows.ShadowSensor;
import org.robolectric.shadows.ShadowSensorManager;

/** Gives Robolectric's stand-ins for hardware what apps take for granted on any phone. */
public final class Hardware {
  /** They are listed, and never report anything. */
  @SuppressWarnings("deprecation") // Old apps still ask for the orientation sensor.
  private static final List<Integer> SENSORS =
      List.of(
          Sensor.TYPE_ACCELEROMETER,
          Sensor.TYPE_GRAVITY,
          Sensor.TYPE_GYROSCOPE,
          Sensor.TYPE_LIGHT,
          Sensor.TYPE_LINEAR_ACCELERATION,
          Sensor.TYPE_MAGNETIC_FIELD,
          Sensor.TYPE_ORIENTATION,
          Sensor.TYPE_PROXIMITY,
          Sensor.TYPE_ROTATION_VECTOR);

  private static final int MEDIA_MILLIS = 3000;

  private Hardware() {}

  /** Called once for each process, before any of the app's own code. */
  public static void plugIn(Context context) {
    ShadowSensorManager sensors = Shadow.extract(context.getSystemService(SensorManager.class));
    SENSORS.forEach(type -> sensors.addSensor(ShadowSensor.newInstance(type)));
    ShadowBatteryManager battery = Shadow.extract(context.getSystemService(BatteryManager.class));
    battery.setIntProperty(BatteryManager.BATTERY_PROPERTY_CAPACITY, 100);
    ShadowOs.setSysconfValue(OsConstants._SC_CLK_TCK, 100);
    ShadowMediaPlayer.setMediaInfoProvider(
        source -> new ShadowMediaPlayer.MediaInfo(MEDIA_MILLIS, 0));
  }
}
