<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="org.example.ledger" android:versionCode="1" android:versionName="1.0">

  <application android:label="@string/app_name" android:icon="@mipmap/launcher"
      android:theme="@style/Ledger">
    <activity android:name=".ExpensesActivity" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
    <activity android:name=".DetailActivity" android:label="@string/expense"
        android:parentActivityName=".ExpensesActivity" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="ledger" android:host="expense" />
      </intent-filter>
    </activity>
    <activity android:name=".LoginActivity" />
    <activity android:name=".NewExpenseActivity" android:label="@string/new_expense"
        android:parentActivityName=".ExpensesActivity" />
    <activity android:name=".ReportActivity" android:label="@string/report"
        android:parentActivityName=".ExpensesActivity" />
    <activity android:name=".BudgetActivity" android:label="@string/budget"
        android:parentActivityName=".ExpensesActivity" />
    <activity android:name=".SettingsActivity" android:label="@string/settings"
        android:parentActivityName=".ExpensesActivity" />
    <service android:name=".ExportService" />
  </application>
</manifest>
