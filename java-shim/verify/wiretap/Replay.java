package wiretap;

import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.StringTokenizer;

/** Runs a program on the counterexample in a folder's {@code inputs}, and says in {@code outcome} what it threw. */
public final class Replay {
    private static final Queue<Object> DRAWS = new ArrayDeque<>();
    private static final ClassLoader LOADER = Replay.class.getClassLoader();
    private static StringTokenizer words;

    private Replay() {}

    public static void main(String[] args) throws Throwable {
        words = new StringTokenizer(read(new File(args[0], "inputs")));
        Class<?> violation = nextClass();
        for (int left = nextInt(); left > 0; left--) DRAWS.add(nextValue(null));
        String entry = words.nextToken();
        Method method = nextClass().getDeclaredMethod(words.nextToken(), nextParameters());
        method.setAccessible(true);
        int receivers = Modifier.isStatic(method.getModifiers()) ? 0 : 1;
        Object[] values = nextValues(receivers + method.getParameterCount());
        Throwable thrown;
        try {
            Class.forName(entry, true, LOADER);
            method.invoke(receivers == 0 ? null : values[0], Arrays.copyOfRange(values, receivers, values.length));
            return;
        } catch (InvocationTargetException wrapper) {
            thrown = wrapper.getCause();
        } catch (Error inInitialiser) {
            thrown = inInitialiser;
        }
        try (OutputStream outcome = new FileOutputStream(new File(args[0], "outcome"))) {
            outcome.write((violation.isInstance(thrown) ? "violation\n" : "other\n").getBytes("UTF-8"));
            outcome.write(thrown.toString().getBytes("UTF-8"));
        }
        throw thrown;
    }

    /** The next input. A run that wants another has left the counterexample's path, and ends. */
    public static <T> T draw(Class<T> type) {
        if (!type.isInstance(DRAWS.peek())) Runtime.getRuntime().halt(0);
        return type.cast(DRAWS.remove());
    }

    private static String read(File file) throws IOException {
        byte[] bytes = new byte[(int) file.length()];
        try (DataInputStream in = new DataInputStream(new FileInputStream(file))) {
            in.readFully(bytes);
        }
        return new String(bytes, "UTF-8");
    }

    private static int nextInt() {
        return Integer.parseInt(words.nextToken());
    }

    private static Class<?> nextClass() throws ClassNotFoundException {
        return Class.forName(words.nextToken(), false, LOADER);
    }

    private static Class<?>[] nextParameters() {
        return MethodType.fromMethodDescriptorString(words.nextToken(), LOADER).parameterArray();
    }

    private static Object[] nextValues(int count) throws ReflectiveOperationException {
        Object[] values = new Object[count];
        for (int i = 0; i < count; i++) values[i] = nextValue(values);
        return values;
    }

    private static Object nextValue(Object[] earlier) throws ReflectiveOperationException {
        switch (words.nextToken()) {
            case "Z": return Boolean.valueOf(words.nextToken());
            case "B": return (byte) nextInt();
            case "C": return (char) nextInt();
            case "S": return (short) nextInt();
            case "I": return nextInt();
            case "J": return Long.valueOf(words.nextToken());
            case "F": return Float.valueOf(words.nextToken());
            case "D": return Double.valueOf(words.nextToken());
            case "shared": return earlier[nextInt()];
            case "strings": return new String[0];
            case "text":
                char[] chars = new char[nextInt()];
                for (int i = 0; i < chars.length; i++) chars[i] = (char) nextInt();
                return new String(chars);
            case "array":
                Object array = Array.newInstance(Class.forName("[" + words.nextToken()).getComponentType(), nextInt());
                for (int i = 0; i < Array.getLength(array); i++) Array.set(array, i, nextValue(null));
                return array;
            case "new":
                Constructor<?> constructor = nextClass().getDeclaredConstructor(nextParameters());
                constructor.setAccessible(true);
                return constructor.newInstance(nextValues(constructor.getParameterCount()));
            default: return null;
        }
    }
}
