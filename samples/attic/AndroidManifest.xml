<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="org.example.attic" android:versionCode="1" android:versionName="1.0">
  <application android:label="Attic" android:theme="@android:style/Theme.Material.Light">
    <activity android:name=".PlaceActivity" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
    <activity android:name=".ThingActivity" />
    <activity android:name=".RadioActivity" />
  </application>
</manifest>
