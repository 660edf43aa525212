<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent">
  <LinearLayout style="@style/Block.Page">
    <include layout="@layout/expense_row" />
    <LinearLayout style="@style/Block.Card">
      <TextView style="@style/Block.Heading" android:text="@string/split_the_bill" />
      <TextView style="@style/Block.Label" android:id="@+id/split" />
      <LinearLayout style="@style/Block" android:orientation="horizontal">
        <Button style="@style/Block.Button.Pale.InRow" android:id="@+id/fewer_people"
            android:layout_marginEnd="12dp" android:text="@string/fewer_people" />
        <Button style="@style/Block.Button.Pale.InRow" android:id="@+id/more_people"
            android:text="@string/more_people" />
      </LinearLayout>
      <Button style="@style/Block.Button.Pale" android:id="@+id/split_in_three"
          android:text="@string/split_in_three" />
    </LinearLayout>
    <Button style="@style/Block.Button" android:id="@+id/share" android:text="@string/share" />
    <Button style="@style/Block.Button.Pale" android:id="@+id/delete"
        android:text="@string/delete" />
  </LinearLayout>
</ScrollView>
