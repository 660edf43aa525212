<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Block.Page" android:layout_height="match_parent" android:paddingTop="0dp">
  <LinearLayout style="@style/Block.Card" android:layout_marginBottom="0dp"
      android:background="@drawable/banner">
    <TextView style="@style/Block" android:text="@string/this_month"
        android:textColor="@color/primary_pale" />
    <TextView style="@style/Block.Heading" android:id="@+id/total" android:textColor="@color/card"
        android:textSize="36sp" />
    <TextView style="@style/Block" android:id="@+id/remaining"
        android:textColor="@color/primary_pale" />
  </LinearLayout>

  <LinearLayout style="@style/Block" android:orientation="horizontal">
    <Button style="@style/Block.Button.Pale.InRow" android:id="@+id/open_report"
        android:layout_marginEnd="12dp" android:text="@string/report" />
    <Button style="@style/Block.Button.Pale.InRow" android:id="@+id/open_budget"
        android:text="@string/budget" />
  </LinearLayout>

  <FrameLayout style="@style/Block" android:layout_height="0dp" android:layout_weight="1"
      android:layout_marginTop="12dp">
    <ListView android:id="@+id/expenses" android:layout_width="match_parent"
        android:layout_height="match_parent" android:divider="@android:color/transparent"
        android:dividerHeight="8dp" />
    <TextView android:id="@+id/empty" android:layout_width="match_parent"
        android:layout_height="match_parent" android:gravity="center"
        android:text="@string/no_expenses" android:textColor="@color/ink_faint"
        android:textSize="16sp" />
  </FrameLayout>

  <Button style="@style/Block.Button" android:id="@+id/add" android:text="@string/add_expense" />
</LinearLayout>
