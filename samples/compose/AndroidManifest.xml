<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="org.example.shelf" android:versionCode="1" android:versionName="1.0">

  <application android:name=".ShelfApplication" android:label="Shelf"
      android:icon="@mipmap/launcher"
      android:theme="@android:style/Theme.Material.Light.NoActionBar"
      android:appComponentFactory="androidx.core.app.CoreComponentFactory">
    <activity android:name=".MainActivity" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
    <service android:name=".SyncService" />

    <!-- Gradle would merge this in from the libraries' manifests. -->
    <provider android:name="androidx.startup.InitializationProvider"
        android:authorities="org.example.shelf.androidx-startup" android:exported="false">
      <meta-data android:name="androidx.emoji2.text.EmojiCompatInitializer"
          android:value="androidx.startup" />
      <meta-data android:name="androidx.lifecycle.ProcessLifecycleInitializer"
          android:value="androidx.startup" />
    </provider>
  </application>
</manifest>
