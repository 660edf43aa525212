package org.example.shelf

import android.content.Context
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableIntStateOf
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.setValue
import androidx.core.content.edit

/** The session and the settings, in shared preferences. */
class Account(context: Context) {
    private val preferences = context.getSharedPreferences("account", Context.MODE_PRIVATE)

    var isSignedIn by mutableStateOf(preferences.getBoolean("signed_in", false))
        private set
    var yearlyGoal by mutableIntStateOf(preferences.getInt("yearly_goal", 12))
        private set

    fun changeSession(signedIn: Boolean) {
        isSignedIn = signedIn
        preferences.edit { putBoolean("signed_in", signedIn) }
    }

    fun changeGoal(books: Int) {
        yearlyGoal = books
        preferences.edit { putInt("yearly_goal", books) }
    }
}
