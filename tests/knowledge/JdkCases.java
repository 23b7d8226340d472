import java.lang.management.ManagementFactory;
import java.net.CookieManager;
import java.net.HttpCookie;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.zip.Deflater;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Document;
import org.w3c.dom.Node;

public final class JdkCases {
    static final List<Object> kept = new ArrayList<>();
    static final Logger LOG = Logger.getLogger("audit");
    static final Exception SHARED = new Exception();
    static final CompletableFuture<Object> SHUTDOWN = new CompletableFuture<>();
    static final ExecutorCompletionService<byte[]> RESULTS = new ExecutorCompletionService<>(Runnable::run);
    static final CookieManager COOKIES = new CookieManager();

    public interface Sized {
        int getSize();
    }

    static final class Connection {
        final Deflater deflater = new Deflater();
    }

    static Cases.Step classNames() {
        return number -> {
            try {
                ClassLoader.getPlatformClassLoader().loadClass(Cases.text(number));
            } catch (ClassNotFoundException expected) {
                // The lock for the name stays.
            }
        };
    }

    static Cases.Step threadGroups() {
        return number -> new ThreadGroup(Cases.text(number));
    }

    static Cases.Step xmlNames() throws Exception {
        var parser = javax.xml.parsers.SAXParserFactory.newDefaultNSInstance().newSAXParser();
        kept.add(parser);
        return number -> parser.parse(
            new org.xml.sax.InputSource(new java.io.StringReader("<a xmlns='" + number + "x".repeat(500) + "'/>")),
            new org.xml.sax.helpers.DefaultHandler());
    }

    static Cases.Step suppressed() {
        return number -> SHARED.addSuppressed(new Exception(Cases.text(number)));
    }

    static Cases.Step mbeans() {
        return number -> {
            byte[] state = Cases.payload();
            ManagementFactory.getPlatformMBeanServer().registerMBean(
                new StandardMBean((Sized) () -> state.length, Sized.class), new ObjectName("jobs:id=" + number));
        };
    }

    static Cases.Step handlers() {
        return number -> LOG.addHandler(new StreamHandler() {
            final byte[] buffer = Cases.payload();
        });
    }

    static Cases.Step results() {
        return number -> RESULTS.submit(Cases::payload);
    }

    static Cases.Step dependents() {
        return number -> {
            byte[] state = Cases.payload();
            SHUTDOWN.thenApply(ignored -> state);
        };
    }

    static Cases.Step cookies() {
        return number -> COOKIES.getCookieStore().add(null, new HttpCookie("c" + number, Cases.text(number).repeat(20)));
    }

    static Cases.Step dom() {
        return number -> {
            Document document = DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument();
            Node root = document.appendChild(document.createElement("feed"));
            for (int i = 0; ; i++) root.appendChild(document.createTextNode(Cases.text(i)));
        };
    }

    static Cases.Step cleaners() {
        java.lang.ref.Cleaner cleaner = java.lang.ref.Cleaner.create();
        return number -> {
            byte[] resource = Cases.payload();
            cleaner.register(resource, () -> resource[0] = 0);
        };
    }

    static Cases.Step timerTasks() {
        Timer timer = new Timer();
        return number -> timer.schedule(new java.util.TimerTask() {
            final byte[] job = Cases.payload();

            public void run() {}
        }, 3_600_000, 3_600_000);
    }

    static Cases.Step timers() {
        return number -> kept.add(new Timer());
    }

    static Cases.Step executors() {
        return number -> Executors.newFixedThreadPool(1).submit(() -> { }).get();
    }

    static Cases.Step deflaters() {
        return number -> kept.add(new Connection());
    }

    static Cases.Step mappings() {
        return number -> {
            Path file = Files.createTempFile(Path.of(""), "mapped", null);
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                kept.add(channel.map(FileChannel.MapMode.READ_WRITE, 0, 10 << 20));
            }
        };
    }

    static Cases.Step bufferCaches() {
        ExecutorService pool = Executors.newFixedThreadPool(40);
        kept.add(pool);
        return number -> pool.submit(() -> {
            try (FileChannel channel = FileChannel.open(Path.of("/dev/null"), StandardOpenOption.WRITE)) {
                return channel.write(ByteBuffer.wrap(Cases.payload()));
            }
        }).get();
    }
}
