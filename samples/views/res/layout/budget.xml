<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent">
  <LinearLayout style="@style/Block.Page">
    <LinearLayout style="@style/Block.Card">
      <TextView style="@style/Block.Heading" android:text="@string/budget_question" />
      <EditText style="@style/Block.Field" android:id="@+id/limit" android:hint="@string/limit"
          android:inputType="numberDecimal" />
    </LinearLayout>
    <Button style="@style/Block.Button" android:id="@+id/save" android:text="@string/save" />
    <Button style="@style/Block.Button.Pale" android:id="@+id/remove_budget"
        android:text="@string/remove_budget" />
  </LinearLayout>
</ScrollView>
