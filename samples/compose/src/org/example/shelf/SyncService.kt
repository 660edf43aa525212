package org.example.shelf

import android.app.Service
import android.content.Intent
import android.os.IBinder
import kotlinx.coroutines.MainScope
import kotlinx.coroutines.cancel
import kotlinx.coroutines.launch

/** Sends the shelf to the server, and then stops itself. */
class SyncService : Service() {
    private val scope = MainScope()

    override fun onStartCommand(intent: Intent?, flags: Int, startId: Int): Int {
        val app = application as ShelfApplication
        scope.launch {
            app.syncStatus.value = "Syncing…"
            Server.sync()
            app.syncStatus.value = "Books synced: ${app.store.books.value.size}"
            stopSelf(startId)
        }
        return START_NOT_STICKY
    }

    override fun onBind(intent: Intent): IBinder? = null

    override fun onDestroy() = scope.cancel()
}
