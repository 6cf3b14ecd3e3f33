package workloads;

import com.google.gson.Gson;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Virtual threads write a message with Gson, wait until all are alive, and read it back. Scale: threads. */
public final class Virtual {
  static final class Message {
    int number;
    String text;
    List<Integer> readings = new ArrayList<>();
  }

  public static void main(String[] args) throws Exception {
    int threads = Integer.parseInt(args[0]);
    Gson gson = new Gson();
    CountDownLatch alive = new CountDownLatch(threads);
    // The drivers are compiled for Java 8.
    ExecutorService executor = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Future<Long>> results = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      Message message = message(i);
      results.add(executor.submit(() -> {
        String json = gson.toJson(message);
        alive.countDown();
        alive.await();
        Message read = gson.fromJson(json, Message.class);
        return Harness.mix(read.number + read.readings.hashCode(), read.text);
      }));
    }
    long sum = 0;
    for (Future<Long> result : results) sum = Harness.mix(sum, result.get());
    executor.shutdown();
    Harness.report("virtual", sum);
  }

  static Message message(int number) {
    Random random = new Random(number);
    Message message = new Message();
    message.number = number;
    message.text = Harness.words(random, 5);
    for (int i = 0; i < 8; i++) message.readings.add(random.nextInt(1000));
    return message;
  }
}
