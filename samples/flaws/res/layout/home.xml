<?xml version="1.0" encoding="utf-8"?>
<!-- Planted bugs: `note` saves no state, `share` has no label, and `help` is too small. -->
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent"
    android:fitsSystemWindows="true" android:orientation="vertical">
  <EditText android:id="@+id/name" android:hint="Name"
      android:layout_width="match_parent" android:layout_height="56dp" />
  <EditText android:id="@+id/note" android:hint="Note" android:saveEnabled="false"
      android:layout_width="match_parent" android:layout_height="56dp" />
  <LinearLayout android:layout_width="match_parent" android:layout_height="wrap_content">
    <Button android:id="@+id/save" android:text="Save"
        android:layout_width="wrap_content" android:layout_height="48dp" />
    <Button android:id="@+id/quit" android:text="Quit"
        android:layout_width="wrap_content" android:layout_height="48dp" />
    <ImageButton android:id="@+id/share" android:src="@android:drawable/ic_menu_share"
        android:layout_width="48dp" android:layout_height="48dp" />
    <ImageButton android:id="@+id/help" android:src="@android:drawable/ic_menu_help"
        android:contentDescription="Help" android:layout_width="24dp" android:layout_height="24dp" />
  </LinearLayout>
</LinearLayout>
