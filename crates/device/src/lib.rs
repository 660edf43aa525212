//! Phones behind an adb server.
