<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent">
  <LinearLayout style="@style/Block.Page">
    <EditText style="@style/Block.Field" android:id="@+id/purpose" android:hint="@string/purpose"
        android:inputType="textCapSentences" />
    <EditText style="@style/Block.Field" android:id="@+id/amount" android:hint="@string/amount"
        android:inputType="numberDecimal" />
    <TextView style="@style/Block.Label" android:text="@string/category" />
    <Spinner style="@style/Block.Field" android:id="@+id/category"
        android:paddingHorizontal="4dp" />
    <TextView style="@style/Block.Label" android:text="@string/date" />
    <TextView style="@style/Block.Field" android:id="@+id/date" android:textColor="@color/ink" />
    <TextView style="@style/Block.Label.Error" android:id="@+id/error" />
    <Button style="@style/Block.Button" android:id="@+id/save" android:layout_marginTop="24dp"
        android:text="@string/save" />
  </LinearLayout>
</ScrollView>
