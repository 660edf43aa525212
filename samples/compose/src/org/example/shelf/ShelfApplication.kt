package org.example.shelf

import android.app.Application
import kotlinx.coroutines.MainScope
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.launch

class ShelfApplication : Application() {
    val store by lazy { BookStore(this) }
    val account by lazy { Account(this) }
    val syncStatus = MutableStateFlow("Not synced yet")

    /** For writes, which must outlive the screen that asked for them. */
    val scope = MainScope()

    override fun onCreate() {
        super.onCreate()
        scope.launch { store.load() }
    }
}
