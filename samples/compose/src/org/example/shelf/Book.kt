package org.example.shelf

import java.time.LocalDate

data class Book(
    val title: String,
    val author: String,
    val pages: Int,
    val pagesRead: Int = 0,
    val addedOn: LocalDate = LocalDate.now(),
    val id: Long = 0
) {
    val isFinished get() = pagesRead == pages

    fun pagesADay(): Long {
        val days = LocalDate.now().toEpochDay() - addedOn.toEpochDay()
        // Planted bug: a book that was added today has been read for no days.
        return pagesRead / days
    }
}
