package org.example.shop;

import android.app.Application;
import org.example.shop.topics.Results;

public final class ShopApplication extends Application {
  @Override
  public void onCreate() {
    super.onCreate();
    Results.event(this, "onCreate");
  }
}
