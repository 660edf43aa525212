@file:JvmName("KotlinMain")

package programs.kotlin

import programs.Main

fun main() {
    Main.main(emptyArray())
    loops()
    language()
    coroutines()
}

fun show(label: String, value: Any?) = Main.show(label, value)
