package programs.kotlin

import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.flow.catch
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.yield
import programs.Main

/** Resuming jumps into the middle of the loop and of the try block, with variables of each kind. */
private suspend fun resumeEverywhere(rounds: Int): String {
    var real = 0f
    var wide = 0L
    var last: String? = null
    val doubles = DoubleArray(rounds)
    for (round in 0 until rounds) {
        try {
            yield()
            real += 0.5f
            check(round != 1)
            doubles[round] = real * 3.0
        } catch (unused: IllegalStateException) {
            yield()
            last = "failed in $round"
        } finally {
            yield()
            wide += 1L shl 33
        }
    }
    return "$real $wide $last ${doubles.toList()}"
}

private suspend fun cancellation() = coroutineScope {
    val log = mutableListOf<String>()
    val waiting =
        launch {
            try {
                awaitCancellation()
            } catch (unused: CancellationException) {
                log += "cancelled"
            }
        }
    yield()
    waiting.cancelAndJoin()
    log
}

fun coroutines() = runBlocking {
    show("resumed", resumeEverywhere(Main.zero + 3))
    show("cancellation", cancellation())
    show(
        "parallel",
        (1..4).map { number ->
            async(Dispatchers.Default) { number * number }
        }.awaitAll()
    )
    val channel = Channel<Int>()
    launch {
        repeat(3) { number -> channel.send(number) }
        channel.close()
    }
    for (number in channel) show("received", number)
    val failing =
        flow {
            emit(1)
            emit(Main.zero)
        }
    show("flow", failing.map { divisor -> 12 / divisor }.catch { emit(-1) }.toList())
    val powers =
        sequence {
            var power = 1.0
            while (true) {
                yield(power)
                power *= 2.5
            }
        }
    show("sequence", powers.take(4).toList())
}
