import io.netty.buffer.*;
import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.Random;

/** Writes what each static holds to a file of its name beside the dump, and prints what the JVM says of itself. */
public class Buffers {
    static byte[] bytes = new byte[200_001];
    static byte[] utf8 = "Zoë 😀\0\0".getBytes(StandardCharsets.UTF_8);
    static int[] numbers = {1, -2};
    static String latin = "café\0au lait", wide = "x" + "😀".repeat(70_000), empty = "";
    static StringBuilder builder = new StringBuilder(100).append("größer €");
    static ByteBuffer slice, direct = ByteBuffer.allocateDirect(8);
    static ByteArrayOutputStream stream = new ByteArrayOutputStream(100);
    static ByteBuf first, pooled;

    public static void main(String[] arguments) throws Exception {
        Path dump = Path.of(arguments[0]);
        new Random(7).nextBytes(bytes);
        slice = ByteBuffer.wrap(bytes, 100, 50).slice().limit(20);
        stream.write(bytes, 0, 30);
        ByteBufAllocator pool = new PooledByteBufAllocator(false, 1, 0, 8192, 4);
        first = pool.heapBuffer(64);
        pooled = pool.heapBuffer(64).writeBytes(bytes, 0, 40).skipBytes(5);
        byte[] sliced = new byte[20];
        slice.duplicate().get(sliced);
        Files.write(dump.resolveSibling("bytes"), bytes);
        Files.write(dump.resolveSibling("numbers"), ByteBuffer.allocate(8).putInt(1).putInt(-2).array());
        Files.write(dump.resolveSibling("slice"), sliced);
        Files.write(dump.resolveSibling("stream"), stream.toByteArray());
        Files.write(dump.resolveSibling("pooled"), ByteBufUtil.getBytes(pooled));
        Files.writeString(dump.resolveSibling("latin"), latin);
        Files.writeString(dump.resolveSibling("wide"), wide);
        Files.writeString(dump.resolveSibling("empty"), empty);
        Files.writeString(dump.resolveSibling("builder"), builder);
        System.out.println(System.getProperty("java.version"));
        System.out.println(String.join(" ", ManagementFactory.getRuntimeMXBean().getInputArguments()));
        System.out.println(System.currentTimeMillis() / 1000);
        Dumper.dump(arguments[0], true);
        System.out.println(System.currentTimeMillis() / 1000);
    }
}
