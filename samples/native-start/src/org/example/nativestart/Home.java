package org.example.nativestart;

import android.app.Activity;

public final class Home extends Activity {}
