<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent"
    android:fillViewport="true" android:fitsSystemWindows="true">
  <LinearLayout style="@style/Block" android:gravity="center" android:padding="28dp">
    <ImageView android:layout_width="96dp" android:layout_height="96dp"
        android:background="@drawable/banner" android:importantForAccessibility="no"
        android:src="@drawable/logo" />
    <TextView style="@style/Block.Heading" android:layout_marginTop="16dp" android:gravity="center"
        android:text="@string/app_name" android:textSize="32sp" />
    <TextView style="@style/Block.Label" android:layout_marginBottom="24dp" android:gravity="center"
        android:text="@string/tagline" />
    <EditText style="@style/Block.Field" android:id="@+id/email" android:hint="@string/email"
        android:inputType="textEmailAddress" />
    <EditText style="@style/Block.Field" android:id="@+id/password" android:hint="@string/password"
        android:inputType="textPassword" />
    <TextView style="@style/Block.Label.Error" android:id="@+id/error"
        android:text="@string/wrong_login" />
    <Button style="@style/Block.Button" android:id="@+id/sign_in" android:text="@string/sign_in" />
    <ProgressBar android:id="@+id/progress" android:layout_width="wrap_content"
        android:layout_height="wrap_content" android:layout_marginTop="16dp"
        android:visibility="gone" />
  </LinearLayout>
</ScrollView>
