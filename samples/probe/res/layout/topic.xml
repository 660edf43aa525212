<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent"
    android:fitsSystemWindows="true" android:orientation="vertical">

  <LinearLayout android:id="@+id/fields"
      android:layout_width="match_parent" android:layout_height="wrap_content"
      android:minHeight="1dp" android:orientation="vertical" />

  <GridLayout android:id="@+id/buttons"
      android:layout_width="match_parent" android:layout_height="wrap_content"
      android:columnCount="3" />

  <!-- A dump has a view's whole text, even where the screen has no room for it. -->
  <LinearLayout android:layout_width="match_parent" android:layout_height="0dp"
      android:layout_weight="1" android:padding="8dp">
    <TextView android:id="@+id/results"
        android:layout_width="0dp" android:layout_height="match_parent" android:layout_weight="3" />
    <TextView android:id="@+id/events"
        android:layout_width="0dp" android:layout_height="match_parent" android:layout_weight="2"
        android:textSize="10sp" />
  </LinearLayout>
</LinearLayout>
