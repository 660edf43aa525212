<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent">
  <LinearLayout style="@style/Block.Page">
    <Switch style="@style/Block.Card" android:id="@+id/hide_total" android:text="@string/hide_total"
        android:textSize="16sp" />
    <Button style="@style/Block.Button" android:id="@+id/back_up" android:text="@string/back_up" />
    <Button style="@style/Block.Button.Pale" android:id="@+id/delete_all"
        android:text="@string/delete_all" />
    <Button style="@style/Block.Button.Pale" android:id="@+id/sign_out"
        android:text="@string/sign_out" />
  </LinearLayout>
</ScrollView>
