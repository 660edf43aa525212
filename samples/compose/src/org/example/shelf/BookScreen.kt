package org.example.shelf

import androidx.compose.material3.AlertDialog
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
import kotlinx.coroutines.launch

private const val PAGES_AT_A_SITTING = 10

@Composable
fun BookScreen(app: ShelfApplication, book: Book, onRemoved: () -> Unit) {
    var pace by remember { mutableStateOf<Long?>(null) }
    var isConfirming by remember { mutableStateOf(false) }

    fun readTo(page: Int) {
        app.scope.launch { app.store.setPagesRead(book, page.coerceAtMost(book.pages)) }
    }

    Page {
        Section(book.title) {
            Text(book.author)
            ShareBar(book.pagesRead, book.pages)
            Text(if (book.isFinished) "Finished" else "Page ${book.pagesRead} of ${book.pages}")
            pace?.let { pages -> Text("Pages a day: $pages") }
        }
        WideButton("read_on", "I read $PAGES_AT_A_SITTING pages") {
            readTo(book.pagesRead + PAGES_AT_A_SITTING)
        }
        QuietButton("finish", "Mark as finished") { readTo(book.pages) }
        QuietButton("pace", "Show my pace") { pace = book.pagesADay() }
        QuietButton("remove", "Remove from the shelf") { isConfirming = true }
    }

    if (isConfirming) {
        val remove = {
            app.scope.launch { app.store.remove(book) }
            onRemoved()
        }
        AlertDialog(
            onDismissRequest = { isConfirming = false },
            text = { Text("Remove this book?") },
            confirmButton = { TextButton(remove) { Text("Remove") } },
            dismissButton = { TextButton({ isConfirming = false }) { Text("Keep") } }
        )
    }
}
