import java.io.File;

/** Holds each of the four tests until all have arrived, so that their JVMs are sure to overlap. */
final class Meeting {
    private Meeting() {}

    static void attend(String name) throws Exception {
        File room = new File("target/arrived");
        new File(room, name).mkdirs();
        while (room.list().length < 4) Thread.sleep(10);
    }
}
