package org.example.shelf

import android.os.Bundle
import androidx.activity.ComponentActivity
import androidx.activity.compose.setContent
import androidx.activity.enableEdgeToEdge
import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Surface
import androidx.compose.material3.lightColorScheme
import androidx.compose.ui.ExperimentalComposeUiApi
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.semantics.semantics
import androidx.compose.ui.semantics.testTagsAsResourceId

private val colours = lightColorScheme(
    primary = Color(0xFF8C4A2F),
    primaryContainer = Color(0xFFFFDBCE),
    onPrimaryContainer = Color(0xFF370E00),
    secondaryContainer = Color(0xFFF5DED5),
    background = Color(0xFFFFF8F5),
    surface = Color(0xFFFFF8F5),
    surfaceContainer = Color(0xFFFCEAE3),
    surfaceContainerHigh = Color(0xFFFCEAE3),
    surfaceContainerHighest = Color(0xFFFBEDE6)
)

class MainActivity : ComponentActivity() {
    @OptIn(ExperimentalComposeUiApi::class)
    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        enableEdgeToEdge()
        val app = application as ShelfApplication
        setContent {
            MaterialTheme(colours) {
                // Test tags become the ids that a campaign's scripts select by.
                Surface(Modifier.fillMaxSize().semantics { testTagsAsResourceId = true }) {
                    if (app.account.isSignedIn) Navigation(app) else LoginScreen(app.account)
                }
            }
        }
    }
}
