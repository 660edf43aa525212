<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent"
    android:fitsSystemWindows="true">
  <LinearLayout android:id="@+id/rows" android:orientation="vertical" android:padding="16dp"
      android:layout_width="match_parent" android:layout_height="wrap_content">
    <TextView android:id="@+id/status" android:minHeight="48dp"
        android:layout_width="match_parent" android:layout_height="wrap_content" />
  </LinearLayout>
</ScrollView>
