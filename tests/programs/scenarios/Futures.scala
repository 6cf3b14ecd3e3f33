// Futures on the global pool and on a fixed one race to a queue and a promise.

import java.util.concurrent.{ConcurrentLinkedQueue, Executors}
import scala.concurrent.{Await, ExecutionContext, Future, Promise, blocking}
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration.Duration
import scala.util.Random

object Futures {
  var unguarded = 0

  def main(args: Array[String]): Unit = {
    val pool = ExecutionContext.fromExecutorService(Executors.newFixedThreadPool(3))
    val arrivals = new ConcurrentLinkedQueue[String]
    val winner = Promise[Int]()
    val steps = (0 until 24).map { id =>
      Future {
        blocking(Thread.sleep(Random.nextInt(3)))
        for (_ <- 0 until 1000) unguarded += 1
        winner.trySuccess(id)
      }(if (id % 2 == 0) global else pool).map(_ => arrivals.add(id + " on " + Thread.currentThread.getName))
    }
    Await.result(Future.sequence(steps), Duration.Inf)
    arrivals.toArray.foreach(println)
    println(Await.result(winner.future, Duration.Inf) + " won; " + unguarded + " increments")
    pool.shutdown()
  }
}
