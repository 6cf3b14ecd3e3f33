// min-jdk: 8
// input: data.txt
// Names, metadata, listings, links and change events through java.io and NIO, and the errors of each.

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

public class FileTree extends Scaffold {
    static final Path INPUT = Paths.get("data.txt");

    public static void main(String[] args) throws Exception {
        Path root = Files.createTempDirectory("tree");
        List<String> names = Files.readAllLines(INPUT);
        throughFiles(root.toFile(), names);
        throughPaths(root, names.get(0));
        errors(root, names.get(0));
        changes(root, names);
        result(INPUT.toFile().delete() + " " + Files.exists(INPUT));
    }

    static void throughFiles(File root, List<String> names) throws IOException {
        File deep = new File(root, "a/b");
        result(deep.mkdirs() + " " + deep.mkdir() + " " + deep.isDirectory() + " " + deep.getCanonicalPath());
        for (String name : names) new File(deep, name).createNewFile();
        result(Arrays.toString(deep.list()));
        File temporary = File.createTempFile("draft", ".tmp", root);
        File renamed = new File(root, "renamed");
        result(temporary + " " + temporary.renameTo(renamed) + " " + temporary.exists() + " " + renamed.isFile());
        result(renamed.canExecute() + " " + renamed.setExecutable(true) + " " + renamed.canExecute());
        result(renamed.setLastModified(System.currentTimeMillis() - 60_000) + " " + renamed.lastModified());
        result(root.getFreeSpace() + " " + root.getUsableSpace() + " " + deep.delete());
        File.createTempFile("gone", null).deleteOnExit();
    }

    static void throughPaths(Path root, String name) throws IOException {
        Path copy = Files.copy(INPUT, root.resolve(name), StandardCopyOption.COPY_ATTRIBUTES);
        Path link = Files.createSymbolicLink(root.resolve("link"), copy.getFileName());
        Path twin = Files.createLink(root.resolve("twin"), copy);
        result(Files.readSymbolicLink(link) + " " + link.toRealPath() + " " + Files.isSameFile(link, twin));
        Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r-----"));
        Files.setLastModifiedTime(copy, FileTime.fromMillis(System.currentTimeMillis() - 5_000));
        result(Files.readAttributes(link, "unix:ino,nlink,mode,size,ctime,lastModifiedTime,owner,group"));
        result(new TreeMap<>(Files.readAttributes(link, "basic:*", LinkOption.NOFOLLOW_LINKS)));
        result(Files.isReadable(link) + " " + Files.isExecutable(link) + " " + link.toFile().getCanonicalFile());
        Files.move(twin, root.resolve("a/moved"), StandardCopyOption.ATOMIC_MOVE);
        result(Files.createTempFile(root, "nio", ".tmp") + " " + Files.deleteIfExists(twin));
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(root, "*n*")) {
            for (Path entry : entries) result(entry.getFileName() + " " + Files.size(entry));
        }
        try (Stream<Path> walk = Files.walk(root)) {
            result(walk.map(root::relativize).collect(Collectors.toList()));
        }
        FileStore store = Files.getFileStore(root);
        result(store.type() + " " + store.getUnallocatedSpace());
    }

    static void errors(Path root, String name) throws IOException {
        Path missing = root.resolve("no-" + name);
        Path loop = Files.createSymbolicLink(root.resolve("loop"), Paths.get("loop"));
        failure(() -> new FileInputStream(missing.toFile()).close());
        failure(() -> new FileOutputStream(root.toFile()).close());
        failure(() -> missing.resolve("child").toFile().createNewFile());
        failure(() -> Files.size(missing));
        failure(() -> Files.createFile(root.resolve(name)));
        failure(() -> Files.delete(root));
        failure(() -> Files.newDirectoryStream(root.resolve(name)).close());
        failure(() -> Files.readAllBytes(loop));
        failure(() -> Files.readAllBytes(root));
        failure(() -> Files.readSymbolicLink(root));
    }

    static void changes(Path root, List<String> names) throws Exception {
        Path watched = Files.createDirectory(root.resolve("watched"));
        try (WatchService watcher = watched.getFileSystem().newWatchService()) {
            watched.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
            result(watcher.poll(2, TimeUnit.MILLISECONDS));
            for (String name : names) Files.createFile(watched.resolve(name));
            for (int seen = 0, batch = 0; seen < names.size(); batch++) {
                WatchKey key = watcher.take();
                for (WatchEvent<?> event : key.pollEvents()) {
                    result(batch + " " + event.kind() + " " + event.context());
                    seen++;
                }
                key.reset();
            }
        }
    }
}
