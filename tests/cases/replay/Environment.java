// min-jdk: 8
// A variable that has changed by the time of the replay, and what the JVM says about its heap, threads and process.

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;

public class Environment extends Scaffold {
    @SuppressWarnings("deprecation")
    public static void main(String[] args) {
        result(System.getenv("CASE_TOKEN"));
        result(System.getenv().get("CASE_TOKEN"));
        Runtime runtime = Runtime.getRuntime();
        result(runtime.freeMemory() + " " + runtime.totalMemory() + " " + runtime.availableProcessors());
        result(Thread.currentThread().getId() + " " + new Thread().getId());

        RuntimeMXBean jvm = ManagementFactory.getRuntimeMXBean();
        result(jvm.getUptime() + " " + jvm.getStartTime() + " " + jvm.getClassPath());
        result(jvm.getInputArguments());
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        result(threads.getCurrentThreadCpuTime() + " " + threads.getThreadCount() + " " + Arrays.toString(threads.getAllThreadIds()));
        result(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage());
        System.gc();
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            result(collector.getName() + " " + collector.getCollectionCount() + " " + collector.getCollectionTime());
        }
        result(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
        result(ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
        OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
        result(system.getSystemLoadAverage() + " " + ((com.sun.management.OperatingSystemMXBean) system).getProcessCpuTime());
    }
}
