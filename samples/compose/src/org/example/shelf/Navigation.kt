package org.example.shelf

import androidx.activity.compose.BackHandler
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.padding
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.automirrored.filled.ArrowBack
import androidx.compose.material.icons.filled.Add
import androidx.compose.material.icons.filled.Home
import androidx.compose.material.icons.filled.Search
import androidx.compose.material.icons.filled.Settings
import androidx.compose.material.icons.filled.Star
import androidx.compose.material3.ExperimentalMaterial3Api
import androidx.compose.material3.FloatingActionButton
import androidx.compose.material3.Icon
import androidx.compose.material3.IconButton
import androidx.compose.material3.NavigationBar
import androidx.compose.material3.NavigationBarItem
import androidx.compose.material3.Scaffold
import androidx.compose.material3.Text
import androidx.compose.material3.TopAppBar
import androidx.compose.runtime.Composable
import androidx.compose.runtime.collectAsState
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.vector.ImageVector
import androidx.compose.ui.platform.testTag

private enum class Screen(val title: String, val tabIcon: ImageVector? = null) {
    SHELF("Shelf", Icons.Filled.Home),
    DISCOVER("Discover", Icons.Filled.Search),
    PROGRESS("Progress", Icons.Filled.Star),
    SETTINGS("Settings", Icons.Filled.Settings),
    NEW_BOOK("New book"),
    BOOK("Book")
}

@Composable
fun Navigation(app: ShelfApplication) {
    val books by app.store.books.collectAsState()
    var screen by rememberSaveable { mutableStateOf(Screen.SHELF) }
    // Planted bug: the screen outlives a rotation, and the book that it shows does not.
    var openBookId by remember { mutableStateOf<Long?>(null) }
    val goHome = { screen = Screen.SHELF }
    BackHandler(enabled = screen != Screen.SHELF, onBack = goHome)

    Scaffold(
        topBar = { TitleBar(screen, goHome) },
        bottomBar = { if (screen.tabIcon != null) Tabs(screen) { tab -> screen = tab } },
        floatingActionButton = {
            if (screen == Screen.SHELF) {
                FloatingActionButton({ screen = Screen.NEW_BOOK }, Modifier.testTag("add")) {
                    Icon(Icons.Filled.Add, "Add a book")
                }
            }
        }
    ) { insets ->
        Box(Modifier.padding(insets)) {
            when (screen) {
                Screen.SHELF -> ShelfScreen(books) { book ->
                    openBookId = book.id
                    screen = Screen.BOOK
                }

                Screen.DISCOVER -> DiscoverScreen(app, books)

                Screen.PROGRESS -> ProgressScreen(books, app.account.yearlyGoal)

                Screen.SETTINGS -> SettingsScreen(app)

                Screen.NEW_BOOK -> NewBookScreen(app, goHome)

                Screen.BOOK -> {
                    val id = checkNotNull(openBookId) { "no book is open" }
                    books.find { book ->
                        book.id == id
                    }?.let { book -> BookScreen(app, book, goHome) }
                }
            }
        }
    }
}

@OptIn(ExperimentalMaterial3Api::class)
@Composable
private fun TitleBar(screen: Screen, onBack: () -> Unit) {
    TopAppBar(
        title = { Text(screen.title) },
        navigationIcon = {
            if (screen.tabIcon == null) {
                IconButton(onBack) { Icon(Icons.AutoMirrored.Filled.ArrowBack, "Back") }
            }
        }
    )
}

@Composable
private fun Tabs(current: Screen, onSelect: (Screen) -> Unit) {
    NavigationBar {
        for (tab in Screen.entries) {
            val icon = tab.tabIcon ?: continue
            NavigationBarItem(
                selected = tab == current,
                onClick = { onSelect(tab) },
                icon = { Icon(icon, contentDescription = null) },
                modifier = Modifier.testTag("tab_${tab.name.lowercase()}"),
                label = { Text(tab.title) }
            )
        }
    }
}
