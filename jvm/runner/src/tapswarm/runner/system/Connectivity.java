package tapswarm.runner.system;

import android.content.Intent;
import android.net.ConnectivityManager;
import android.net.IConnectivityManager;
import android.net.LinkProperties;
import android.net.Network;
import android.net.NetworkCapabilities;
import android.net.NetworkInfo;
import android.net.NetworkRequest;
import android.os.Bundle;
import android.os.IBinder;
import android.os.Message;
import android.os.Messenger;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A phone on Wi-Fi, which leads nowhere unless the operator allows the network. Many apps would not
 * even build a request in flight mode.
 */
@SuppressWarnings("deprecation") // Apps still ask in the old ways.
public final class Connectivity extends IConnectivityManager.Default {
  private static final int WIFI_ID = 100;

  private final SystemServer system;
  private final boolean isAllowed;
  private final Map<NetworkRequest, Messenger> listeners = new LinkedHashMap<>();
  private volatile boolean isSwitchedOff;
  private int lastRequestId;

  Connectivity(SystemServer system, boolean isAllowed) {
    this.system = system;
    this.isAllowed = isAllowed;
  }

  public boolean reachesInternet() {
    return isAllowed && isOnline();
  }

  private boolean isOnline() {
    return !isSwitchedOff;
  }

  public boolean isSwitchedOff() {
    return isSwitchedOff;
  }

  void setSwitchedOn(boolean isOn) {
    boolean wasOnline = isOnline();
    isSwitchedOff = !isOn;
    if (wasOnline != isOnline()) {
      listeners.forEach(this::tell);
      system.broadcasts.send(announcement(), null);
    }
  }

  void forgetProcess() {
    listeners.clear();
  }

  Intent announcement() {
    return new Intent(ConnectivityManager.CONNECTIVITY_ACTION)
        .addFlags(Intent.FLAG_RECEIVER_REGISTERED_ONLY)
        .putExtra(ConnectivityManager.EXTRA_NO_CONNECTIVITY, !isOnline())
        .putExtra(
            ConnectivityManager.EXTRA_NETWORK_INFO, getNetworkInfo(ConnectivityManager.TYPE_WIFI));
  }

  private void tell(NetworkRequest request, Messenger listener) {
    Bundle data = new Bundle();
    data.putParcelable("NetworkRequest", request);
    data.putParcelable("Network", new Network(WIFI_ID));
    data.putParcelable("NetworkCapabilities", capabilities());
    data.putParcelable("LinkProperties", new LinkProperties());
    Message message = Message.obtain();
    message.what =
        isOnline() ? ConnectivityManager.CALLBACK_AVAILABLE : ConnectivityManager.CALLBACK_LOST;
    message.setData(data);
    system.later(() -> listener.send(message));
  }

  private NetworkCapabilities capabilities() {
    return new NetworkCapabilities()
        .addTransportType(NetworkCapabilities.TRANSPORT_WIFI)
        .addCapability(NetworkCapabilities.NET_CAPABILITY_INTERNET)
        .setCapability(NetworkCapabilities.NET_CAPABILITY_VALIDATED, isAllowed)
        .addCapability(NetworkCapabilities.NET_CAPABILITY_NOT_METERED)
        .addCapability(NetworkCapabilities.NET_CAPABILITY_NOT_ROAMING);
  }

  @Override
  public Network getActiveNetwork() {
    return isOnline() ? new Network(WIFI_ID) : null;
  }

  @Override
  public Network[] getAllNetworks() {
    return isOnline() ? new Network[] {getActiveNetwork()} : new Network[0];
  }

  @Override
  public NetworkInfo getActiveNetworkInfo() {
    return isOnline() ? getNetworkInfo(ConnectivityManager.TYPE_WIFI) : null;
  }

  @Override
  public NetworkInfo getNetworkInfoForUid(Network network, int uid, boolean ignoresBlocking) {
    return network == null ? null : getActiveNetworkInfo();
  }

  @Override
  public NetworkInfo getNetworkInfo(int type) {
    NetworkInfo info = new NetworkInfo(type, 0, ConnectivityManager.getNetworkTypeName(type), "");
    boolean isConnected = isOnline() && type == ConnectivityManager.TYPE_WIFI;
    info.setIsAvailable(isConnected);
    info.setDetailedState(
        isConnected ? NetworkInfo.DetailedState.CONNECTED : NetworkInfo.DetailedState.DISCONNECTED,
        null,
        null);
    return info;
  }

  @Override
  public NetworkInfo[] getAllNetworkInfo() {
    return new NetworkInfo[] {
      getNetworkInfo(ConnectivityManager.TYPE_MOBILE), getNetworkInfo(ConnectivityManager.TYPE_WIFI)
    };
  }

  @Override
  public NetworkCapabilities getNetworkCapabilities(Network network, String name, String tag) {
    return network != null && isOnline() ? capabilities() : null;
  }

  @Override
  public LinkProperties getLinkProperties(Network network) {
    return network != null && isOnline() ? new LinkProperties() : null;
  }

  @Override
  public NetworkRequest listenForNetwork(
      NetworkCapabilities wanted,
      Messenger listener,
      IBinder token,
      int flags,
      String name,
      String tag) {
    NetworkRequest request =
        new NetworkRequest(
            wanted == null ? new NetworkCapabilities() : wanted,
            ConnectivityManager.TYPE_NONE,
            ++lastRequestId,
            NetworkRequest.Type.LISTEN);
    listeners.put(request, listener);
    if (isOnline()) {
      tell(request, listener);
    }
    return request;
  }

  @Override
  public NetworkRequest requestNetwork(
      int uid,
      NetworkCapabilities wanted,
      int kind,
      Messenger listener,
      int timeout,
      IBinder token,
      int legacyType,
      int flags,
      String name,
      String tag) {
    return listenForNetwork(wanted, listener, token, flags, name, tag);
  }

  @Override
  public void releaseNetworkRequest(NetworkRequest request) {
    listeners.remove(request);
  }
}
