<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="org.example.shop" android:versionCode="1" android:versionName="1.0">

  <uses-permission android:name="android.permission.ACCESS_COARSE_LOCATION" />
  <uses-permission android:name="android.permission.ACCESS_NETWORK_STATE" />
  <uses-permission android:name="android.permission.FOREGROUND_SERVICE" />
  <uses-permission android:name="android.permission.FOREGROUND_SERVICE_DATA_SYNC" />
  <uses-permission android:name="android.permission.INTERNET" />
  <uses-permission android:name="android.permission.READ_CONTACTS" />
  <uses-permission android:name="android.permission.READ_EXTERNAL_STORAGE" />
  <uses-permission android:name="android.permission.READ_MEDIA_AUDIO" />
  <uses-permission android:name="android.permission.READ_MEDIA_IMAGES" />
  <uses-permission android:name="android.permission.READ_MEDIA_VIDEO" />
  <uses-permission android:name="android.permission.WRITE_EXTERNAL_STORAGE" />

  <queries>
    <intent>
      <action android:name="android.intent.action.VIEW" />
      <data android:scheme="http" />
    </intent>
  </queries>

  <application android:name=".ShopApplication" android:label="Probe" android:icon="@drawable/icon"
      android:theme="@style/Topic">

    <activity android:name=".Home" android:theme="@style/Rows" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
    <activity android:name=".Second" android:theme="@style/Rows" />
    <activity android:name=".Third" android:theme="@style/Rows" />
    <activity android:name=".Held" android:theme="@style/Rows" />
    <activity android:name=".Swiped" android:theme="@style/Rows" />
    <activity android:name=".Typed" android:theme="@style/Rows" />

    <activity android:name=".topics.Answer" />
    <activity android:name=".topics.BrokenScreen" />
    <activity android:name=".topics.Child" android:parentActivityName=".topics.Tasks" />
    <activity android:name=".topics.SingleTask" android:launchMode="singleTask" />
    <activity android:name=".topics.SingleTop" android:launchMode="singleTop" />
    <activity android:name=".topics.Standard" />

    <service android:name=".topics.CountingService" android:foregroundServiceType="dataSync" />
    <service android:name=".topics.EchoService" />
    <provider android:name=".topics.NoteProvider" android:authorities="org.example.shop.notes"
        android:exported="false" />
    <receiver android:name=".topics.ManifestReceiver" android:exported="false">
      <intent-filter>
        <action android:name="org.example.shop.TO_MANIFEST" />
      </intent-filter>
    </receiver>

    <activity android:name=".topics.Topics" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="topics" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Tasks" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="tasks" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Menus" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="menus" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Services" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="services" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Broadcasts" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="broadcasts" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Providers" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="providers" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Storage" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="storage" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Counters" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="counters" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.OtherApps" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="otherapps" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Permissions" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="permissions" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.SavedState" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="savedstate" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Links" android:exported="true" android:launchMode="singleTop">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="links" />
      </intent-filter>
      <intent-filter>
        <action android:name="android.intent.action.SEND" />
        <category android:name="android.intent.category.DEFAULT" />
        <data android:mimeType="text/plain" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Timers" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="timers" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Library" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="library" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Leftovers" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="leftovers" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.SystemRules" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="systemrules" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Crashes" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="crashes" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Hangs" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="hangs" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Exhaustion" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="exhaustion" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Unsupported" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="unsupported" />
      </intent-filter>
    </activity>
    <activity android:name=".topics.Confinement" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="probe" android:host="confinement" />
      </intent-filter>
    </activity>
  </application>
</manifest>
