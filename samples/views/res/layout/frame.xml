<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:id="@+id/frame" android:layout_width="match_parent" android:layout_height="match_parent"
        android:fitsSystemWindows="true" android:orientation="vertical">
  <Toolbar android:id="@+id/toolbar" android:layout_width="match_parent"
      android:layout_height="?android:actionBarSize" />
</LinearLayout>
