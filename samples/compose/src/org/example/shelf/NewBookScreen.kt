package org.example.shelf

import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.text.input.KeyboardType
import kotlinx.coroutines.launch

@Composable
fun NewBookScreen(app: ShelfApplication, onDone: () -> Unit) {
    var title by rememberSaveable { mutableStateOf("") }
    var author by rememberSaveable { mutableStateOf("") }
    var pages by rememberSaveable { mutableStateOf("") }
    var problem by remember { mutableStateOf<String?>(null) }

    Page {
        Field("title", "Title", title) { text -> title = text }
        Field("author", "Author", author) { text -> author = text }
        Field("pages", "Number of pages", pages, KeyboardType.Number) { text -> pages = text }
        Problem(problem)
        WideButton("save", "Save") {
            val pageCount = pages.toIntOrNull() ?: 0
            when {
                title.isBlank() -> problem = "Give the book a title."

                pageCount <= 0 -> problem = "Say how many pages it has."

                else -> {
                    app.scope.launch { app.store.add(Book(title, author, pageCount)) }
                    onDone()
                }
            }
        }
    }
}
