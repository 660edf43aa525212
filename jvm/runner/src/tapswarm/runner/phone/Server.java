package tapswarm.runner.phone;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;
import tapswarm.runner.RuntimeFolder;
import tapswarm.runner.log.CrashReports;
import tapswarm.runner.log.Logcat;
import tapswarm.runner.log.OwnLimits;

/**
 * Answers tapswarm's requests: one JSON object a line on standard input, and one on standard output
 * for each. The {@code tapswarm-jvm} crate holds the other end, and both ship in one binary.
 */
public final class Server {
  private final RuntimeFolder runtime;
  private final Path home;

  /** Null until the app has been installed. */
  private Phone phone;

  private Server(RuntimeFolder runtime, Path home) {
    this.runtime = runtime;
    this.home = home;
  }

  /** Returns at the end of standard input. */
  public static void serve(Path runtime, Path home) throws IOException, JSONException {
    Thread.currentThread().setName("tapswarm");
    var requests =
        new BufferedReader(
            new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8));
    OutputStream replies = new FileOutputStream(FileDescriptor.out);
    System.setOut(System.err);
    Server server = new Server(new RuntimeFolder(runtime), home);
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      replies.write((server.answer(new JSONObject(line)) + "\n").getBytes(StandardCharsets.UTF_8));
    }
  }

  private JSONObject answer(JSONObject request) throws JSONException {
    JSONObject reply = new JSONObject();
    try {
      carryOut(request, reply);
    } catch (Phone.Refusal refusal) {
      reply.put("refused", refusal.getMessage());
    } catch (IOException | JSONException failure) {
      reply.put("failed", failure.toString());
    }
    List<String> log = Logcat.drain();
    if (!log.isEmpty()) {
      reply.put("log", new JSONArray(log));
    }
    for (OwnLimits.Met met : OwnLimits.drain()) {
      reply.append(
          "unsupported",
          new JSONObject().put("error", met.error()).put("location", orNull(met.location())));
    }
    reply.putOpt("anr_trace", CrashReports.takeAnrTrace());
    if (phone != null && phone.isSpent()) {
      reply.put("spent", true);
    }
    return reply;
  }

  private void carryOut(JSONObject request, JSONObject reply)
      throws IOException, JSONException, Phone.Refusal {
    switch (request.getString("op")) {
      case "install" -> {
        phone = new Phone(runtime, home, installation(request));
        reply
            .put("home_package", tapswarm.runner.system.OtherApps.HOME)
            .put("version", orNull(phone.appVersion()));
      }
      case "perform" -> phone.perform(request.getJSONObject("action"));
      case "wait" -> phone.pass(request.getLong("millis"));
      case "observe" -> {
        Phone.Observation seen = phone.observe();
        reply.put("xml", seen.xml()).put("activity", seen.activity());
      }
      case "screenshot" -> {
        byte[] jpeg = phone.screenshot();
        reply.put(
            "jpeg", jpeg == null ? JSONObject.NULL : Base64.getEncoder().encodeToString(jpeg));
      }
      case "coverage" ->
          reply.put("exec", Base64.getEncoder().encodeToString(ExecutionData.take()));
      case "stop" -> phone.stop();
      case "clear" -> phone.clearData();
      default -> throw new JSONException("there is no such request: " + request.get("op"));
    }
  }

  private static Phone.Installation installation(JSONObject request) throws JSONException {
    List<Path> apks = new ArrayList<>();
    JSONArray paths = request.getJSONArray("apks");
    for (int index = 0; index < paths.length(); index++) {
      apks.add(Path.of(paths.getString(index)));
    }
    return new Phone.Installation(
        apks,
        Path.of(request.getString("code")),
        request.getBoolean("grant_permissions"),
        request.getBoolean("network"));
  }

  private static Object orNull(String text) {
    return text == null ? JSONObject.NULL : text;
  }
}
