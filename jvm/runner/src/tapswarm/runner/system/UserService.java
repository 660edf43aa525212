package tapswarm.runner.system;

import android.content.pm.UserInfo;
import android.os.Bundle;
import android.os.IUserManager;
import java.util.List;

/** One user, who is unlocked and has no restrictions. */
final class UserService extends IUserManager.Default {
  @Override
  public boolean isUserUnlocked(int user) {
    return true;
  }

  @Override
  public boolean isUserUnlockingOrUnlocked(int user) {
    return true;
  }

  @Override
  public boolean isUserRunning(int user) {
    return true;
  }

  @Override
  public boolean isUserForeground(int user) {
    return true;
  }

  @Override
  public UserInfo getUserInfo(int user) {
    return new UserInfo(0, "Owner", UserInfo.FLAG_FULL | UserInfo.FLAG_ADMIN);
  }

  @Override
  public List<UserInfo> getProfiles(int user, boolean onlyEnabled) {
    return List.of(getUserInfo(user));
  }

  @Override
  public int[] getProfileIds(int user, boolean onlyEnabled) {
    return new int[] {0};
  }

  @Override
  public Bundle getUserRestrictions(int user) {
    return new Bundle();
  }

  @Override
  public Bundle getApplicationRestrictions(String packageName) {
    return new Bundle();
  }
}
