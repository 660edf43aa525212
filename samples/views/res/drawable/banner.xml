<?xml version="1.0" encoding="utf-8"?>
<shape xmlns:android="http://schemas.android.com/apk/res/android">
  <gradient android:angle="315" android:startColor="@color/primary"
      android:endColor="@color/primary_bright" />
  <corners android:radius="24dp" />
</shape>
