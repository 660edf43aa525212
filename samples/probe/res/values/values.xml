<?xml version="1.0" encoding="utf-8"?>
<resources>
  <string name="orientation">portrait</string>

  <item type="id" name="note" />
  <item type="id" name="parent" />
  <item type="id" name="path" />
  <item type="id" name="port" />
  <item type="id" name="variable" />

  <style name="Rows" parent="android:Theme.Material.Light.NoActionBar" />
  <style name="Topic" parent="android:Theme.Material.Light.DarkActionBar">
    <item name="android:textAllCaps">false</item>
  </style>
</resources>
