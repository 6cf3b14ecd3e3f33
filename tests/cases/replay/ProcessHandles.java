// min-jdk: 11
// What the operating system tells of this process and its children, which leave a file behind when they start.

import java.io.File;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

public class ProcessHandles extends Scaffold {
    public static void main(String[] args) throws Exception {
        ProcessHandle self = ProcessHandle.current();
        result(self.pid() + " " + self.parent() + " " + self.info().startInstant() + " " + self.info().totalCpuDuration());
        String mark = new File("started").getAbsolutePath();
        List<Process> pipeline = ProcessBuilder.startPipeline(List.of(
                new ProcessBuilder("sh", "-c", "echo $$ | tee \"$0\"; exec sleep 600", mark), new ProcessBuilder("cat")));
        Process last = pipeline.get(1);
        result(last.getInputStream().read());
        ProcessHandle first = pipeline.get(0).toHandle();
        result(first.info() + " " + first.isAlive() + " " + ProcessHandle.of(last.pid()));
        result(self.children().collect(Collectors.toList()));
        CompletableFuture<String> ending = last.onExit().thenApply(ended -> ended + " " + Thread.currentThread().getName());
        result(first.destroy() + " " + ending.get() + " " + first.onExit().get().isAlive() + " " + pipeline.get(0).waitFor());
    }
}
