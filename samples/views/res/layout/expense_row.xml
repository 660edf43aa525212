<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Block.Card" android:id="@+id/expense" android:gravity="center_vertical"
        android:orientation="horizontal" android:padding="14dp">
  <TextView android:id="@+id/badge" android:layout_width="44dp" android:layout_height="44dp"
      android:background="@drawable/button" android:gravity="center" android:textColor="@color/card"
      android:textSize="18sp" />
  <LinearLayout style="@style/Block" android:layout_width="0dp" android:layout_weight="1"
      android:paddingHorizontal="14dp">
    <TextView style="@style/Block.Heading" android:id="@+id/title" android:ellipsize="end"
        android:maxLines="1" />
    <TextView style="@style/Block" android:id="@+id/subtitle"
        android:textColor="@color/ink_faint" />
  </LinearLayout>
  <TextView style="@style/Block.Heading" android:id="@+id/cost"
      android:layout_width="wrap_content" />
</LinearLayout>
