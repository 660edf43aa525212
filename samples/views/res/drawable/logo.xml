<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="108dp" android:height="108dp" android:viewportWidth="108"
        android:viewportHeight="108">
  <path android:strokeColor="#FFFFFF" android:strokeWidth="9" android:strokeLineCap="round"
      android:pathData="M38,70V58M54,70V38M70,70V48" />
</vector>
