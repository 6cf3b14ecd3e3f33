// min-jdk: 8
// The output, input, status and end of subprocesses. Each leaves a file behind, which gives away one that a replay starts.

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

public class Subprocesses extends Scaffold {
    public static void main(String[] args) throws Exception {
        ProcessBuilder builder = shell("echo $$ $CASE_TOKEN $ADDED; echo complaint $$ >&2; exit $(($$ % 100))");
        builder.environment().put("ADDED", Long.toString(System.nanoTime()));
        Process talker = builder.start();
        result(text(talker.getInputStream()) + " " + text(talker.getErrorStream()) + " " + talker.waitFor());

        Process filter = shell("tr 0-9 a-j").redirectErrorStream(true).start();
        try (OutputStream in = filter.getOutputStream()) {
            in.write((System.nanoTime() + "\n").getBytes("UTF-8"));
        }
        result(text(filter.getInputStream()) + " " + filter.isAlive() + " " + filter.waitFor());

        File log = new File("redirected.txt");
        result(shell("echo $$").redirectOutput(log).start().waitFor() + " " + Files.readAllLines(log.toPath()));

        Process sleeper = shell("echo; exec sleep 600").start();
        result(sleeper.getInputStream().read() + " " + sleeper.waitFor(3, TimeUnit.MILLISECONDS));
        failure(sleeper::exitValue);
        sleeper.destroy();
        result(sleeper.waitFor() + " " + shell("exec sleep 600").start().destroyForcibly().waitFor());

        failure(() -> Runtime.getRuntime().exec(new String[] {"./missing-" + System.nanoTime()}));
        failure(() -> shell("true").directory(new File("nowhere")).start());
    }

    static ProcessBuilder shell(String script) {
        return new ProcessBuilder("sh", "-c", ": >\"$0.$$\"; " + script, new File("started").getAbsolutePath());
    }

    static String text(InputStream stream) throws IOException {
        try (BufferedReader in = new BufferedReader(new InputStreamReader(stream, "UTF-8"))) {
            return in.lines().collect(Collectors.joining("|"));
        }
    }
}
