package org.example.shelf

import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue

@Composable
fun ProgressScreen(books: List<Book>, yearlyGoal: Int) {
    val finished = books.filter(Book::isFinished)
    var longestTitle by remember { mutableStateOf<String?>(null) }

    Page {
        Section("This year") {
            ShareBar(finished.size, yearlyGoal)
            Text("Books finished: ${finished.size} of $yearlyGoal")
            Text("Pages read: ${books.sumOf { book -> book.pagesRead.toLong() }}")
        }
        WideButton("longest", "Show my longest read") { longestTitle = longestOf(finished).title }
        longestTitle?.let { title -> Section("Longest read") { Text(title) } }
    }
}

// Planted bug: no book may be finished yet.
private fun longestOf(finished: List<Book>): Book = finished.maxByOrNull(Book::pages)!!
