package org.example.attic;

import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The house, one of its rooms, a piece of furniture in that, or a box in that. */
public final class PlaceActivity extends Activity {
  private static final List<List<String>> LEVELS =
      List.of(
          List.of("Loft", "Cellar", "Garage", "Study", "Pantry", "Shed"),
          List.of("shelf", "chest", "wardrobe", "crate", "cupboard"),
          List.of("red box", "blue box", "green box", "brown box"));
  private static final Map<String, String> THINGS =
      Map.of(
          "Loft wardrobe green box", "Lamp",
          "Loft cupboard brown box", "Album",
          "Cellar chest blue box", "Scales",
          "Cellar crate red box", "Safe",
          "Garage shelf brown box", "Radio",
          "Garage cupboard green box", "Toolkit",
          "Study wardrobe red box", "Globe",
          "Pantry chest green box", "Timer",
          "Pantry crate blue box", "Cookbook",
          "Shed wardrobe brown box", "Kite");

  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    List<String> given = getIntent().getStringArrayListExtra("path");
    List<String> path = given == null ? List.of() : given;
    String name = String.join(" ", path);
    Page page = new Page(this, path.isEmpty() ? "The house" : name);
    if (path.size() < LEVELS.size()) {
      LEVELS.get(path.size()).forEach(next -> page.button(next, () -> enter(path, next)));
      return;
    }
    page.button("Dust it", () -> page.say("It is clean."));
    page.button("Shake it", () -> page.say("Something rattles."));
    if (THINGS.containsKey(name)) {
      page.button(THINGS.get(name), () -> take(THINGS.get(name)));
    }
  }

  private void enter(List<String> path, String next) {
    ArrayList<String> deeper = new ArrayList<>(path);
    deeper.add(next);
    startActivity(new Intent(this, PlaceActivity.class).putStringArrayListExtra("path", deeper));
  }

  private void take(String thing) {
    Class<?> screen = thing.equals("Radio") ? RadioActivity.class : ThingActivity.class;
    startActivity(new Intent(this, screen).putExtra("thing", thing));
  }
}
