package org.example.shelf

import android.content.Context
import android.database.sqlite.SQLiteDatabase
import android.database.sqlite.SQLiteOpenHelper
import androidx.core.content.contentValuesOf
import java.time.LocalDate
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.asStateFlow
import kotlinx.coroutines.withContext

/** The shelf, in SQLite. */
class BookStore(context: Context) : SQLiteOpenHelper(context, "shelf.db", null, 1) {
    private val latest = MutableStateFlow(emptyList<Book>())
    val books = latest.asStateFlow()

    override fun onCreate(database: SQLiteDatabase) {
        database.execSQL(
            "CREATE TABLE books (id INTEGER PRIMARY KEY, title, author, pages, pages_read, added_on)"
        )
    }

    override fun onUpgrade(database: SQLiteDatabase, from: Int, to: Int) =
        error("the shelf has only one version")

    suspend fun load() = change {}

    suspend fun add(book: Book) = change {
        val row = contentValuesOf(
            "title" to book.title,
            "author" to book.author,
            "pages" to book.pages,
            "pages_read" to book.pagesRead,
            "added_on" to book.addedOn.toEpochDay()
        )
        insertOrThrow("books", null, row)
    }

    suspend fun setPagesRead(book: Book, pagesRead: Int) = change {
        execSQL("UPDATE books SET pages_read = ? WHERE id = ?", arrayOf<Any>(pagesRead, book.id))
    }

    suspend fun remove(book: Book) = change {
        execSQL("DELETE FROM books WHERE id = ?", arrayOf(book.id))
    }

    private suspend fun change(statements: SQLiteDatabase.() -> Unit) =
        withContext(Dispatchers.IO) {
            synchronized(latest) {
                writableDatabase.statements()
                latest.value = readAll()
            }
        }

    private fun readAll(): List<Book> =
        readableDatabase.rawQuery("SELECT * FROM books ORDER BY id DESC", null).use { rows ->
            buildList {
                while (rows.moveToNext()) {
                    val addedOn = LocalDate.ofEpochDay(rows.getLong(5))
                    add(
                        Book(
                            rows.getString(1),
                            rows.getString(2),
                            rows.getInt(3),
                            rows.getInt(4),
                            addedOn,
                            rows.getLong(0)
                        )
                    )
                }
            }
        }
}
