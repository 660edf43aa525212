package programs.kotlin

import programs.Main

/** An empty vector's last index is -1, and its loop starts with the test `0 > last`. */
class Vector<T>(val content: Array<T?>, var size: Int) {
    inline val lastIndex: Int get() = size - 1

    operator fun contains(element: T): Boolean {
        for (index in 0..lastIndex) {
            if (content[index] == element) return true
        }
        return false
    }
}

fun loops() {
    for (size in Main.zero..3) {
        val vector = Vector(arrayOf<String?>("a", "b", "c").copyOf(size), size)
        show("contains $size", listOf("a", "c", "z").map { letter -> letter in vector })
    }
    for (last in listOf(-1, 0, 1, 5)) {
        val visited = mutableListOf<Any>()
        for (index in last downTo 0 step 2) visited += index
        for (index in 0 until last) visited += index
        for (index in Int.MAX_VALUE - maxOf(last, 0)..Int.MAX_VALUE) visited += index
        for (index in 0L..last.toLong() step 3) visited += index
        for (letter in 'a'..'a' + last) visited += letter
        for (index in 1u..maxOf(last, 0).toUInt()) visited += index
        show("ranges $last", visited)
    }
    for (real in listOf(Float.NaN, -0f, 0.5f, 2f)) {
        show("in range $real", "${real in 0f..1f} ${real !in 0f..1f} ${real.compareTo(0f)}")
    }
}
