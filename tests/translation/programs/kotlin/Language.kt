package programs.kotlin

import kotlin.properties.Delegates
import programs.Main
import programs.Traces

@JvmInline
value class Packed(val bits: Long) {
    constructor(x: Float, y: Float) : this(
        x.toRawBits().toLong() shl 32 or y.toRawBits().toUInt().toLong()
    )

    val x get() = Float.fromBits((bits shr 32).toInt())
    val y get() = Float.fromBits(bits.toInt())

    operator fun plus(other: Packed) = Packed(x + other.x, y + other.y)
}

sealed interface Event {
    fun weight(scale: Double = 2.0): Double = scale

    data object Idle : Event

    data class Moved(val to: Packed, val steps: Int = 1, val note: String? = null) : Event {
        override fun weight(scale: Double) = super.weight(scale) * steps
    }
}

enum class Level { LOW, HIGH }

class Settings(names: List<String>) : List<String> by names {
    lateinit var owner: String
    val total by lazy { sumOf { name -> name.length } }
    val changes = mutableListOf<String>()
    var level by Delegates.observable(Level.LOW) { _, old, new -> changes += "$old>$new" }
}

inline fun <T> guarded(log: MutableList<String>, block: () -> T): T {
    try {
        return block()
    } finally {
        log += "left"
    }
}

inline fun <reified T> List<Any?>.countOf(): Int {
    var count = 0
    for (item in this) {
        if (item is T) count++
    }
    return count
}

/** The caller's lambda becomes part of a new class, and has code nowhere else. */
inline fun deferred(crossinline compute: () -> Int): Lazy<Int> = lazy { compute() }

private fun firstNegative(values: IntArray, log: MutableList<String>): Int? {
    values.forEach { value ->
        guarded(log) {
            synchronized(log) { if (value < 0) return value }
        }
    }
    return null
}

private tailrec fun gcd(a: Long, b: Long): Long = if (b == 0L) a else gcd(b, a % b)

private fun describe(event: Event) = when (event) {
    Event.Idle -> "idle"
    is Event.Moved -> "${event.to.x} ${event.to.y} ${event.note?.length ?: -1}"
}

private fun failAtLine(divisor: Int): Int {
    val half = divisor / 2
    return 10 / half
}

fun language() {
    val moved = Event.Moved(Packed(1.5f, -2f) + Packed(Main.zero.toFloat(), 0.25f))
    for (event in listOf(Event.Idle, moved, moved.copy(steps = 3, note = "far"))) {
        show(describe(event), "${event.weight()} ${event == moved}")
    }
    val settings = Settings(listOf("one", "three"))
    settings.level = Level.entries[Main.zero + 1]
    show("delegates", "${settings.total} ${settings.changes} ${settings.last()}")
    show("lateinit", runCatching { settings.owner }.isFailure)
    val log = mutableListOf<String>()
    show(
        "non-local return",
        "${firstNegative(intArrayOf(1, -2, 3), log)} $log ${Thread.holdsLock(log)}"
    )
    show("reified", listOf(1, "a", null, 2.0, "b").run { countOf<String>() to countOf<Number?>() })
    show("unsigned", "${(Main.zero - 1).toUInt() / 7u} ${(Main.zero - 1).toULong() % 1000u}")
    val later =
        deferred {
            Main.zero + 12
        }
    show("crossinline", later.value)
    show("tail call", gcd(1071L + Main.zero, 462))
    show(
        "try as a value",
        1 +
            try {
                "x${Main.zero}".toInt()
            } catch (unused: NumberFormatException) {
                41
            }
    )
    try {
        show("never", failAtLine(Main.zero))
    } catch (expected: ArithmeticException) {
        Traces.print(expected)
    }
}
