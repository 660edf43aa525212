<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="org.example.edits" android:versionCode="1" android:versionName="1.0">
  <application android:label="Edits">
    <activity android:name=".Edited" />
  </application>
</manifest>
