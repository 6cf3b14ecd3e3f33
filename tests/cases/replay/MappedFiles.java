// min-jdk: 8
// input: data.txt
// A mapping and a channel are two views of one file, and each shows what was written through the other.

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;

public class MappedFiles extends Scaffold {
    static final Path INPUT = Paths.get("data.txt");
    static final int SIZE = 20_000;
    static final int UNALIGNED = 4_099;

    public static void main(String[] args) throws Exception {
        MappedByteBuffer early;
        try (FileChannel channel = FileChannel.open(INPUT)) {
            early = channel.map(MapMode.READ_ONLY, 0, channel.size());
            result(StandardCharsets.US_ASCII.decode(channel.map(MapMode.READ_ONLY, 3, 12)));
        }
        result(early.load().hashCode());
        try (FileChannel channel = FileChannel.open(INPUT, READ, WRITE)) {
            MappedByteBuffer shared = channel.map(MapMode.READ_WRITE, 0, SIZE);
            result(channel.size() + " " + shared.hashCode());
            throughTheMapping(channel, shared, early);
            behindTheMapping(channel, shared, early);
            MappedByteBuffer own = channel.map(MapMode.PRIVATE, 0, SIZE);
            own.putLong(0, System.nanoTime());
            result(own.hashCode() + " " + shared.getLong(0) + " " + read(channel, 0));
            shared.force();
        }
        result(Arrays.hashCode(Files.readAllBytes(INPUT)));
        Files.delete(INPUT);
        result(early.hashCode());
    }

    static void throughTheMapping(FileChannel channel, ByteBuffer shared, ByteBuffer early) throws IOException {
        ByteBuffer window = channel.map(MapMode.READ_WRITE, UNALIGNED, 64);
        shared.putLong(8, System.nanoTime());
        result(read(channel, 8) + " " + early.getLong(8));
        window.putLong(0, System.nanoTime());
        result(read(channel, UNALIGNED) + " " + shared.getLong(UNALIGNED));
        result(channel.read(window, 0) + " " + shared.getLong(UNALIGNED + 16));
    }

    static void behindTheMapping(FileChannel channel, ByteBuffer shared, ByteBuffer early) throws IOException {
        channel.write(ByteBuffer.allocate(8).putLong(0, System.nanoTime()), 16);
        result(shared.getLong(16) + " " + early.getLong(16));
        channel.position(9_000).write(ByteBuffer.allocate(8).putLong(0, System.nanoTime()));
        result(shared.getLong(9_000));
        try (RandomAccessFile file = new RandomAccessFile(INPUT.toFile(), "rw")) {
            file.seek(24);
            file.writeLong(System.nanoTime());
        }
        result(shared.getLong(24) + " " + early.getLong(24));
    }

    static long read(FileChannel channel, long position) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(8);
        channel.read(bytes, position);
        return bytes.getLong(0);
    }
}
