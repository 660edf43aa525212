<?xml version="1.0" encoding="utf-8"?>
<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent">
  <View android:id="@+id/middle" android:layout_width="1dp" android:layout_height="1dp" />
</FrameLayout>
