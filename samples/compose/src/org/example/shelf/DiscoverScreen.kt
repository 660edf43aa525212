package org.example.shelf

import androidx.compose.foundation.layout.Row
import androidx.compose.material3.CircularProgressIndicator
import androidx.compose.material3.FilledTonalButton
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.LaunchedEffect
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.testTag
import kotlinx.coroutines.launch

@Composable
fun DiscoverScreen(app: ShelfApplication, shelved: List<Book>) {
    var suggestions by remember { mutableStateOf(emptyList<Book>()) }
    var isLoading by remember { mutableStateOf(true) }
    LaunchedEffect(isLoading) {
        if (isLoading) {
            suggestions = suggestions + Server.suggestions(after = suggestions.size)
            isLoading = false
        }
    }

    Page {
        for (book in suggestions) {
            Section(book.title) {
                Row(verticalAlignment = Alignment.CenterVertically) {
                    Text(book.author, Modifier.weight(1f))
                    FilledTonalButton(
                        onClick = { app.scope.launch { app.store.add(book) } },
                        modifier = Modifier.testTag("shelve"),
                        enabled = shelved.none { other -> other.title == book.title }
                    ) { Text("Add") }
                }
            }
        }
        if (isLoading) {
            CircularProgressIndicator()
        } else {
            QuietButton("more", "Show more") {
                isLoading =
                    true
            }
        }
    }
}
