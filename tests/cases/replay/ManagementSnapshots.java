// min-jdk: 8
// java-options: -Xmn2m
// Thread dumps and the figures of the latest collection and of direct buffers.

import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import com.sun.management.ThreadMXBean;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.ByteBuffer;
import java.util.Arrays;

public class ManagementSnapshots extends Scaffold {
    static byte[] garbage;

    public static void main(String[] args) throws Exception {
        BufferPoolMXBean direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).get(0);
        long digest = 0;
        for (int i = 0; i < 2000; i++) {
            garbage = new byte[ByteBuffer.allocateDirect(64).capacity() * 64];
            digest = digest * 31 + direct.getCount() + direct.getMemoryUsed() + direct.getTotalCapacity();
        }
        result(digest);
        for (GarbageCollectorMXBean collector : ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class)) {
            GcInfo last = collector.getLastGcInfo();
            if (last != null) result(last.getStartTime() + " " + last.values().toString().hashCode());
        }

        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] ids = threads.getAllThreadIds();
        result(Arrays.toString(threads.getThreadCpuTime(ids)) + Arrays.toString(threads.getThreadAllocatedBytes(ids)));
        result(Arrays.toString(threads.getThreadInfo(ids, 8)).hashCode());
        for (ThreadInfo info : threads.dumpAllThreads(true, true)) {
            result(info.getThreadName() + " " + info.getWaitedCount() + " " + info.toString().hashCode());
        }
    }
}
