package org.example.shelf

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.withContext

/** Stands in for a back end: it is slow, and needs no network. */
object Server {
    private const val ROUND_TRIP_MILLIS = 1500L
    private const val BACKUP_MILLIS = 30_000L
    private const val PAGE_SIZE = 3

    private val catalogue = listOf(
        Book("Pride and Prejudice", "Jane Austen", 432),
        Book("Frankenstein", "Mary Shelley", 280),
        Book("The Time Machine", "H. G. Wells", 118),
        Book("Middlemarch", "George Eliot", 880),
        Book("Treasure Island", "Robert Louis Stevenson", 292)
    )

    suspend fun accepts(email: String, password: String): Boolean {
        delay(ROUND_TRIP_MILLIS)
        return email.endsWith("@shelf.example") && password == "one-more-chapter"
    }

    suspend fun suggestions(after: Int): List<Book> = withContext(Dispatchers.IO) {
        delay(ROUND_TRIP_MILLIS)
        // Planted bug: the last page is not a full one.
        catalogue.subList(after, after + PAGE_SIZE)
    }

    suspend fun sync() = delay(2 * ROUND_TRIP_MILLIS)

    fun backUp() = Thread.sleep(BACKUP_MILLIS)
}
