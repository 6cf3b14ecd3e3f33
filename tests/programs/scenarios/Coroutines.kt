// Coroutines on the default dispatcher and on a fixed pool race to a channel, with delays and a timeout.
@file:JvmName("Coroutines")

import java.util.Random
import java.util.concurrent.Executors
import kotlinx.coroutines.*
import kotlinx.coroutines.channels.Channel

var unguarded = 0

fun main() = runBlocking {
    val pool = Executors.newFixedThreadPool(3).asCoroutineDispatcher()
    val arrivals = Channel<String>(2)
    val senders = (0 until 8).map { id ->
        launch(if (id % 2 == 0) Dispatchers.Default else pool) {
            repeat(5) {
                delay(Random().nextInt(3).toLong())
                repeat(1000) { unguarded++ }
                arrivals.send("$id on ${Thread.currentThread().name}")
            }
        }
    }
    repeat(40) { println(arrivals.receive()) }
    senders.joinAll()
    var ticks = 0
    withTimeoutOrNull(20) {
        while (true) ticks += withContext(Dispatchers.IO) { 1 }
    }
    println("$unguarded increments, $ticks ticks")
    pool.close()
}
