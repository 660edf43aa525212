<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="48dp" android:height="48dp" android:viewportWidth="24" android:viewportHeight="24">
  <path android:strokeColor="#455A64" android:strokeWidth="2"
      android:pathData="M12,5a7,7 0 1 0 0.01,0zM12,1v7M12,16v7M1,12h7M16,12h7" />
</vector>
