<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:orientation="vertical" android:fitsSystemWindows="true"
    android:layout_width="match_parent" android:layout_height="match_parent">
  <TextView android:id="@+id/station" android:minHeight="48dp"
      android:layout_width="match_parent" android:layout_height="wrap_content" />
  <Button android:id="@+id/seek" android:text="Seek"
      android:layout_width="match_parent" android:layout_height="wrap_content" />
</LinearLayout>
