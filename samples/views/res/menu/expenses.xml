<?xml version="1.0" encoding="utf-8"?>
<menu xmlns:android="http://schemas.android.com/apk/res/android">
  <item android:id="@+id/export" android:title="@string/export" android:showAsAction="always" />
  <item android:id="@+id/settings" android:title="@string/settings" />
</menu>
