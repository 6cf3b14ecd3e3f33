// Reflection, handles and class constants leave a class uninitialised until it is really used.
// reaches: LookingInitialisesNothing$Used.<clinit>:()V
// never: LookingInitialisesNothing$Seen.<clinit>:()V
// never: LookingInitialisesNothing$Mentioned.<clinit>:()V
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

public class LookingInitialisesNothing {
  static Object announce(String name) {
    System.out.println("initialising " + name);
    return name;
  }

  interface Mentioned {
    Object NAME = announce("Mentioned");

    default void first() {}

    void second();
  }

  static class Seen {
    static Object name = announce("Seen");
    int count;

    Seen() {}

    Seen(Mentioned[] others, long count) {}

    static void act(int times) {}

    static Mentioned act(Mentioned other) {
      return other;
    }
  }

  static class Used {
    static Object name = announce("Used");

    static void first() {}

    static void second() {}
  }

  public static void main(String[] args) throws Exception {
    for (Class<?> type : new Class<?>[] {Seen.class, Mentioned.class, Used.class}) {
      System.out.println(type.getDeclaredMethods().length + " " + type.getDeclaredConstructors().length + " "
          + type.getDeclaredFields().length + " " + type.getMethods().length + " " + type.getAnnotations().length);
      synchronized (type) {
        type.notifyAll();
        System.out.println(type.hashCode() == System.identityHashCode(type));
      }
    }
    MethodHandles.lookup().findStatic(Seen.class, "act", MethodType.methodType(void.class, int.class));
    MethodHandles.lookup().findSetter(Seen.class, "count", int.class);
    Object nothing = new Seen[1][1];
    System.out.println(nothing instanceof Seen);
    Method first = Used.class.getDeclaredMethod("first");
    System.out.println("about to use");
    first.invoke(null);
  }
}
