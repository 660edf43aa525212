<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent">
  <LinearLayout style="@style/Block.Page">
    <ProgressBar android:id="@+id/progress" android:layout_width="wrap_content"
        android:layout_height="wrap_content" android:layout_gravity="center"
        android:layout_marginTop="96dp" />
    <LinearLayout style="@style/Block" android:id="@+id/loaded" android:visibility="gone">
      <LinearLayout style="@style/Block.Card" android:id="@+id/bars">
        <TextView style="@style/Block.Heading" android:text="@string/by_category" />
      </LinearLayout>
      <Button style="@style/Block.Button" android:id="@+id/compare"
          android:text="@string/compare" />
    </LinearLayout>
  </LinearLayout>
</ScrollView>
