<?xml version="1.0" encoding="utf-8"?>
<resources>
  <color name="launcher_background">#8C4A2F</color>
</resources>
