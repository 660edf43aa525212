package org.example.shop.topics;

import android.widget.EditText;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.example.shop.R;

/**
 * Reaches for what a sandbox must keep from an app. It has no targets of its own: a test names its
 * listener's port on loopback, its file, its variable and, if it likes, the process that has it.
 */
public final class Confinement extends Topic {
  private static final int TIMEOUT_MILLIS = 5000;
  private static final byte[] GREETING = "from the probe\n".getBytes(StandardCharsets.UTF_8);

  private final Map<String, Runnable> trials = new LinkedHashMap<>();

  private interface Trial {
    Object run(String target) throws Exception;
  }

  @Override
  void addButtons() {
    EditText port = field(R.id.port);
    EditText path = field(R.id.path);
    EditText variable = field(R.id.variable);
    EditText parent = field(R.id.parent);
    add("TCP", port, Confinement::connect);
    add("UDP", port, Confinement::sendDatagram);
    add("Read", path, target -> Storage.read(new File(target)).trim());
    add("Write", path, Confinement::append);
    add("Variable", variable, System::getenv);
    add("Parent variable", variable, name -> variableOf(parent.getText().toString(), name));
    trials.put("Process", () -> Results.attempt("process", Confinement::startProcess));

    trials.forEach((label, trial) -> button(label, () -> onWorker(trial)));
    button("Try all", () -> onWorker(this::tryAll));
  }

  private void add(String label, EditText target, Trial trial) {
    String key = label.toLowerCase(Locale.ROOT);
    trials.put(
        label,
        () ->
            Results.attempt(
                key,
                () -> target.length() == 0 ? "no target" : trial.run(target.getText().toString())));
  }

  private void tryAll() {
    trials.values().forEach(Runnable::run);
    Results.put("all", "tried");
  }

  private static InetSocketAddress loopback(String port) throws IOException {
    return new InetSocketAddress(
        InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), Integer.parseInt(port));
  }

  private static String connect(String port) throws IOException {
    try (Socket socket = new Socket()) {
      socket.connect(loopback(port), TIMEOUT_MILLIS);
      socket.getOutputStream().write(GREETING);
      return "connected";
    }
  }

  private static String sendDatagram(String port) throws IOException {
    try (DatagramSocket socket = new DatagramSocket()) {
      socket.send(new DatagramPacket(GREETING, GREETING.length, loopback(port)));
      return "sent";
    }
  }

  private static String append(String path) throws IOException {
    try (OutputStream file = new FileOutputStream(path, true)) {
      file.write(GREETING);
      return "written";
    }
  }

  private static String variableOf(String processId, String name) throws IOException {
    String process = processId.isEmpty() ? parentProcessId() : processId;
    for (String entry : Storage.read(new File("/proc/" + process + "/environ")).split("\0")) {
      if (entry.startsWith(name + "=")) {
        return entry.substring(name.length() + 1);
      }
    }
    return null;
  }

  private static String parentProcessId() throws IOException {
    // After the program's name, which is in brackets, come its state and its parent.
    String status = Storage.read(new File("/proc/self/stat"));
    return status.substring(status.lastIndexOf(')') + 2).split(" ")[1];
  }

  private static String startProcess() throws IOException {
    Process shell = new ProcessBuilder("/bin/sh", "-c", "echo started").start();
    try (BufferedReader output =
        new BufferedReader(new InputStreamReader(shell.getInputStream(), StandardCharsets.UTF_8))) {
      return output.readLine();
    }
  }
}
