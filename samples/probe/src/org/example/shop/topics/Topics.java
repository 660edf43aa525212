package org.example.shop.topics;

import java.util.Arrays;

/** The index of the other topics. */
public final class Topics extends Topic {
  @Override
  void addButtons() {
    for (Class<?> topic :
        Arrays.asList(
            Tasks.class,
            Menus.class,
            Services.class,
            Broadcasts.class,
            Providers.class,
            Storage.class,
            Counters.class,
            OtherApps.class,
            Permissions.class,
            SavedState.class,
            Links.class,
            Timers.class,
            Library.class,
            Leftovers.class,
            SystemRules.class,
            Crashes.class,
            Hangs.class,
            Exhaustion.class,
            Unsupported.class,
            Confinement.class)) {
      button(topic.getSimpleName(), () -> startActivity(intentFor(topic)));
    }
  }
}
