<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="108dp" android:height="108dp" android:viewportWidth="108"
        android:viewportHeight="108">
  <path android:fillColor="#FFFFFF"
      android:pathData="M34,36h10v32h-10zM47,42h9v26h-9zM58,41l8,-2l8,27l-8,2zM32,71h44v3h-44z" />
</vector>
