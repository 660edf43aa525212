package tapswarm.runner.system;

import android.os.Environment;
import android.os.UserHandle;
import android.os.storage.IStorageManager;
import android.os.storage.StorageManager;
import android.os.storage.StorageVolume;
import android.os.storage.VolumeInfo;
import java.io.File;
import org.robolectric.shadows.ShadowStatFs;
import tapswarm.boot.PhonePaths;

/** One volume of shared storage, which is always mounted. */
final class StorageService extends IStorageManager.Default {
  private static final long FREE_BYTES = 4L << 30;

  StorageService() {
    int freeBlocks = (int) (FREE_BYTES / ShadowStatFs.BLOCK_SIZE);
    ShadowStatFs.registerStats("/", 2 * freeBlocks, freeBlocks, freeBlocks);
  }

  @Override
  public StorageVolume[] getVolumeList(int user, String packageName, int flags) {
    File root = new File(PhonePaths.SHARED_STORAGE);
    return new StorageVolume[] {
      new StorageVolume(
          "emulated;0",
          root,
          root,
          "Internal shared storage",
          /* primary= */ true,
          /* removable= */ false,
          /* emulated= */ true,
          /* externallyManaged= */ false,
          /* allowMassStorage= */ false,
          /* maxFileSize= */ 0,
          UserHandle.SYSTEM,
          StorageManager.UUID_DEFAULT,
          /* fsUuid= */ null,
          Environment.MEDIA_MOUNTED)
    };
  }

  @Override
  public VolumeInfo[] getVolumes(int flags) {
    return new VolumeInfo[0];
  }

  @Override
  public void mkdirs(String packageName, String path) {
    new File(path).mkdirs();
  }

  @Override
  public boolean isCeStorageUnlocked(int user) {
    return true;
  }

  @Override
  public long getAllocatableBytes(String volume, int flags, String packageName) {
    return FREE_BYTES;
  }

  @Override
  public long getCacheQuotaBytes(String volume, int uid) {
    return 64L << 20;
  }
}
