// min-jdk: 8
// input: data.txt
// Positions, locks, transfers, scattered reads and asynchronous channels, over a file that is changed in place.

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Future;

public class FileChannels extends Scaffold {
    static final Path INPUT = Paths.get("data.txt");

    public static void main(String[] args) throws Exception {
        streams();
        randomAccess();
        scatterAndGather();
        transfers();
        asynchronous();
    }

    static void streams() throws IOException {
        byte[] large = new byte[100_000];
        new Random().nextBytes(large);
        try (FileInputStream in = new FileInputStream(INPUT.toFile());
                FileOutputStream out = new FileOutputStream(INPUT.toFile(), true)) {
            result(in.available() + " " + in.skip(5) + " " + in.read() + " " + in.getChannel().position());
            out.write(large);
            out.getFD().sync();
            result(out.getChannel().position() + " " + in.read(large, 7, 90_000) + " " + Arrays.hashCode(large));
        }
    }

    static void randomAccess() throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(INPUT.toFile(), "rw")) {
            result(file.readLine() + " " + file.getFilePointer());
            file.writeLong(System.nanoTime());
            file.setLength(file.getFilePointer() + 3_000);
            FileChannel channel = file.getChannel();
            channel.position(channel.position() - 8);
            result(file.readLong() + " " + file.length());
            try (FileLock lock = channel.lock(0, 16, false)) {
                result(lock.isValid() + " " + channel.tryLock(16, 16, true).isShared());
                failure(channel::tryLock);
            }
            file.seek(file.length() - 2);
            failure(file::readInt);
            failure(() -> file.seek(-1));
        }
        try (RandomAccessFile file = new RandomAccessFile(INPUT.toFile(), "r")) {
            failure(() -> file.write(1));
        }
    }

    static void scatterAndGather() throws IOException {
        ByteBuffer[] parts = {ByteBuffer.allocate(8), ByteBuffer.allocateDirect(16), ByteBuffer.allocate(9_000)};
        try (FileChannel in = FileChannel.open(INPUT);
                FileChannel out = FileChannel.open(Paths.get("gathered"), CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE)) {
            result(in.read(parts) + " " + parts[0].getLong(0) + " " + parts[1].getLong(8) + " " + in.read(parts));
            for (ByteBuffer part : parts) part.flip();
            result(out.write(parts, 1, 2) + " " + out.write(parts[0], 2) + " " + out.truncate(40).size());
            out.force(true);
            ByteBuffer back = ByteBuffer.allocateDirect(64);
            result(out.read(back, 1) + " " + back.getLong(0) + " " + back.getLong(24));
        }
    }

    static void transfers() throws IOException {
        Path copy = Paths.get("transferred");
        try (FileChannel in = FileChannel.open(INPUT); FileChannel out = FileChannel.open(copy, CREATE_NEW, WRITE)) {
            result(in.transferTo(3, 2_000, out) + " " + out.transferFrom(in, out.size(), 1_000) + " " + in.position());
            ByteArrayOutputStream memory = new ByteArrayOutputStream();
            result(in.transferTo(0, 12, Channels.newChannel(memory)) + " " + memory);
        }
        result(Arrays.hashCode(Files.readAllBytes(copy)));
    }

    static void asynchronous() throws Exception {
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(INPUT, READ, WRITE)) {
            ByteBuffer read = ByteBuffer.allocate(8);
            Future<Integer> writing = channel.write(ByteBuffer.allocate(8).putLong(0, System.nanoTime()), 4);
            Future<Integer> reading = channel.read(read, 0);
            result(writing.isDone() + " " + writing.get() + " " + reading.get() + " " + read.getLong(0));
            result(channel.lock().get().isValid() + " " + channel.size());
        }
    }
}
