<?xml version="1.0" encoding="utf-8"?>
<resources>
  <style name="Ledger" parent="android:Theme.Material.Light.NoActionBar">
    <item name="android:colorPrimary">@color/page</item>
    <item name="android:colorAccent">@color/primary</item>
    <item name="android:statusBarColor">@color/page</item>
    <item name="android:windowBackground">@color/page</item>
    <item name="android:windowLightStatusBar">true</item>
  </style>

  <style name="Block">
    <item name="android:layout_width">match_parent</item>
    <item name="android:layout_height">wrap_content</item>
    <item name="android:orientation">vertical</item>
  </style>

  <style name="Block.Page">
    <item name="android:padding">16dp</item>
  </style>

  <style name="Block.Card">
    <item name="android:layout_marginBottom">12dp</item>
    <item name="android:background">@drawable/card</item>
    <item name="android:padding">20dp</item>
  </style>

  <style name="Block.Heading">
    <item name="android:fontFamily">sans-serif-medium</item>
    <item name="android:textColor">@color/ink</item>
    <item name="android:textSize">17sp</item>
  </style>

  <style name="Block.Label">
    <item name="android:layout_marginTop">12dp</item>
    <item name="android:textColor">@color/ink_faint</item>
    <item name="android:textSize">14sp</item>
  </style>

  <style name="Block.Label.Error">
    <item name="android:textColor">@color/error</item>
    <item name="android:visibility">gone</item>
  </style>

  <style name="Block.Field">
    <item name="android:layout_height">56dp</item>
    <item name="android:layout_marginTop">8dp</item>
    <item name="android:background">@drawable/field</item>
    <item name="android:gravity">center_vertical</item>
    <item name="android:paddingHorizontal">16dp</item>
    <item name="android:textSize">16sp</item>
  </style>

  <style name="Block.Button">
    <item name="android:layout_height">52dp</item>
    <item name="android:layout_marginTop">12dp</item>
    <item name="android:background">@drawable/button</item>
    <item name="android:backgroundTint">@color/primary</item>
    <item name="android:stateListAnimator">@null</item>
    <item name="android:textAllCaps">false</item>
    <item name="android:textColor">@color/card</item>
    <item name="android:textSize">16sp</item>
  </style>

  <style name="Block.Button.Pale">
    <item name="android:backgroundTint">@color/primary_pale</item>
    <item name="android:textColor">@color/primary</item>
  </style>

  <style name="Block.Button.Pale.InRow">
    <item name="android:layout_width">0dp</item>
    <item name="android:layout_weight">1</item>
  </style>
</resources>
