<?xml version="1.0" encoding="utf-8"?>
<Button xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="0dp" android:layout_height="52dp" android:layout_columnWeight="1"
    android:layout_gravity="fill_horizontal|top" android:textAllCaps="false" android:textSize="12sp" />
