package org.example.shelf

import android.content.Intent
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.collectAsState
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.text.input.KeyboardType

@Composable
fun SettingsScreen(app: ShelfApplication) {
    var goal by rememberSaveable { mutableStateOf("") }
    val syncStatus by app.syncStatus.collectAsState()

    Page {
        Section("Books a year: ${app.account.yearlyGoal}") {
            Field("goal", "New goal", goal, KeyboardType.Number) { text -> goal = text }
            // Planted bug: the field may be empty, or hold anything.
            WideButton("set_goal", "Set the goal") { app.account.changeGoal(goal.toInt()) }
        }
        Section("Your data") {
            Text(syncStatus)
            QuietButton("sync", "Sync now") {
                app.startService(Intent(app, SyncService::class.java))
            }
            // Planted bug: this waits for the server on the main thread.
            QuietButton("back_up", "Back up now") { Server.backUp() }
        }
        QuietButton("sign_out", "Sign out") { app.account.changeSession(signedIn = false) }
    }
}
