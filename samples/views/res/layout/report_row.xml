<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Block">
  <LinearLayout style="@style/Block" android:orientation="horizontal">
    <TextView style="@style/Block.Label" android:id="@+id/title" android:layout_width="0dp"
        android:layout_weight="1" />
    <TextView style="@style/Block.Label" android:id="@+id/cost" android:layout_width="wrap_content"
        android:textColor="@color/ink" />
  </LinearLayout>
  <ProgressBar style="?android:progressBarStyleHorizontal" android:id="@+id/bar"
      android:layout_width="match_parent" android:layout_height="wrap_content" />
</LinearLayout>
