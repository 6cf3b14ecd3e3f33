// min-jdk: 11
// reaches: WritesBehindTheProbes.copy:()LWritesBehindTheProbes;
// reaches: WritesBehindTheProbes.setPlain:(I)V
// never: WritesBehindTheProbes.unused:()V

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.IntConsumer;

/** Library code writes the program's fields and arrays unseen. A sound history must still pass its check. */
public class WritesBehindTheProbes implements Cloneable, Serializable {
    static int global = 1;
    int plain = 1;
    volatile long counter = 1;
    final int[] fixed = {1};

    WritesBehindTheProbes copy() throws CloneNotSupportedException {
        return (WritesBehindTheProbes) clone();
    }

    void setPlain(int value) {
        plain = value;
    }

    void show(String how) {
        System.out.println(how + ": " + global + " " + plain + " " + counter + " " + fixed[0]);
    }

    static void unused() {}

    static void fields() throws Throwable {
        Class<WritesBehindTheProbes> type = WritesBehindTheProbes.class;
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        WritesBehindTheProbes it = new WritesBehindTheProbes();
        it.show("new");
        type.getDeclaredField("plain").setInt(it, 2);
        type.getDeclaredField("global").setInt(null, 2);
        Field fixed = type.getDeclaredField("fixed");
        fixed.setAccessible(true);
        fixed.set(it, new int[] {2});
        it.show("reflection");
        lookup.findSetter(type, "plain", int.class).invoke(it, 3);
        lookup.findStaticVarHandle(type, "global", int.class).getAndAdd(1);
        it.show("handles");
        AtomicLongFieldUpdater.newUpdater(type, "counter").addAndGet(it, Long.MIN_VALUE);
        it.show("updater");
        Class<?>[] interfaces = {IntConsumer.class};
        ((IntConsumer) Proxy.newProxyInstance(type.getClassLoader(), interfaces, (proxy, method, arguments) ->
                type.getDeclaredMethod("setPlain", int.class).invoke(it, arguments))).accept(4);
        it.show("proxy");

        WritesBehindTheProbes twin = it.copy();
        twin.show("clone");
        twin.plain = 5;
        it.show("the clone's original");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(twin);
        }
        System.out.println("serial form " + Arrays.hashCode(bytes.toByteArray()));
        type.cast(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).show("read back");
    }

    static void arrays() {
        byte[] bytes = {3, 2, 1};
        Runnable[] writers = {
            () -> Arrays.sort(bytes),
            () -> System.arraycopy(bytes, 1, bytes, 0, 2),
            () -> Arrays.fill(bytes, (byte) -1),
            () -> Array.setByte(bytes, 0, (byte) 7),
            () -> MethodHandles.arrayElementVarHandle(byte[].class).setVolatile(bytes, 0, (byte) 8),
            () -> bytes.clone()[0] = 9,
        };
        for (Runnable writer : writers) {
            writer.run();
            System.out.println(bytes[0] + " " + bytes[2]);
        }
        // The library kept the array, and writes it in a call that does not mention it.
        ByteBuffer view = ByteBuffer.wrap(bytes);
        bytes[0] = 10;
        view.put((byte) 11);
        System.out.println(bytes[0]);
    }

    public static void main(String[] args) throws Throwable {
        fields();
        arrays();
    }
}
