package org.example.shelf

import androidx.compose.foundation.clickable
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.PaddingValues
import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.foundation.lazy.LazyColumn
import androidx.compose.foundation.lazy.items
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.testTag
import androidx.compose.ui.unit.dp

@Composable
fun ShelfScreen(books: List<Book>, onOpen: (Book) -> Unit) {
    if (books.isEmpty()) {
        Box(Modifier.fillMaxSize(), Alignment.Center) {
            Text("Your shelf is empty. Add a book, or discover one.")
        }
        return
    }
    LazyColumn(
        contentPadding = PaddingValues(16.dp),
        verticalArrangement = Arrangement.spacedBy(12.dp)
    ) {
        items(books, key = Book::id) { book ->
            Section(book.title, Modifier.testTag("book").clickable { onOpen(book) }) {
                Text(book.author)
                ShareBar(book.pagesRead, book.pages)
            }
        }
    }
}
