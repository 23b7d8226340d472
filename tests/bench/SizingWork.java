import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import javax.tools.ToolProvider;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.ByteBuffersDirectory;

/** Five workloads of fixed length whose live data is level, for the benchmark `sizing`. Arguments: NAME FOLDER. */
public class SizingWork {
    static final Random RANDOM = new Random(1);

    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[1]);
        switch (arguments[0]) {
            case "h2" -> h2();
            case "caffeine" -> caffeine();
            case "lucene" -> lucene();
            case "tomcat" -> tomcat(folder);
            case "javac" -> javac(folder);
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    static String words(int count) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) text.append('w').append(RANDOM.nextInt(50_000)).append(' ');
        return text.toString();
    }

    static void h2() throws Exception {
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:orders")) {
            database.createStatement().execute("CREATE TABLE orders(id INT PRIMARY KEY, note VARCHAR)");
            PreparedStatement merge = database.prepareStatement("MERGE INTO orders VALUES (?, ?)");
            PreparedStatement select = database.prepareStatement("SELECT note FROM orders WHERE id BETWEEN ? AND ?");
            for (int i = 0; i < 800_000; i++) {
                int id = i < 100_000 ? i : RANDOM.nextInt(100_000);
                merge.setInt(1, id);
                merge.setString(2, words(30));
                merge.execute();
                select.setInt(1, id);
                select.setInt(2, id + 3);
                try (ResultSet rows = select.executeQuery()) {
                    while (rows.next()) rows.getString(1);
                }
            }
        }
    }

    static void caffeine() throws Exception {
        ObjectMapper json = new ObjectMapper();
        Cache<Integer, Object> cache = Caffeine.newBuilder().executor(Runnable::run).maximumSize(60_000).build();
        for (int i = 0; i < 4_000_000; i++) {
            int key = i < 60_000 ? i : RANDOM.nextInt(66_000);
            Object value = cache.getIfPresent(key);
            if (value == null) {
                byte[] text = json.writeValueAsBytes(Map.of("id", key, "tags", List.of(words(12).split(" "))));
                cache.put(key, value = json.readValue(text, Map.class));
            }
            json.writeValueAsString(value);
        }
    }

    static void lucene() throws Exception {
        try (IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig(new StandardAnalyzer()))) {
            for (int i = 1; i <= 200_000; i++) {
                String id = Integer.toString(i % 20_000);
                Document document = new Document();
                document.add(new StringField("id", id, Field.Store.YES));
                document.add(new TextField("body", words(60), Field.Store.YES));
                writer.updateDocument(new Term("id", id), document);
                if (i % 2_000 != 0) continue;
                try (DirectoryReader reader = DirectoryReader.open(writer)) {
                    IndexSearcher searcher = new IndexSearcher(reader);
                    for (int j = 0; j < 200; j++) searcher.search(new TermQuery(new Term("body", words(1).trim())), 10);
                }
            }
        }
    }

    static void tomcat(Path folder) throws Exception {
        Map<Integer, String> pages = new ConcurrentHashMap<>();
        for (int i = 0; i < 40_000; i++) pages.put(i, words(150));
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(folder.toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "pages", new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
                int id = Integer.parseInt(request.getParameter("id"));
                if (id % 4 == 0) pages.put(id, words(150));
                response.getWriter().write(String.join(",", pages.get(id).split(" ")));
            }
        }).addMapping("/*");
        tomcat.start();
        String address = "http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/?id=";
        for (int i = 0; i < 50_000; i++)
            try (InputStream page = URI.create(address + RANDOM.nextInt(40_000)).toURL().openStream()) {
                page.readAllBytes();
            }
        tomcat.stop();
        tomcat.destroy();
    }

    static void javac(Path folder) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
        for (int i = 0; i < 150; i++) {
            StringBuilder source = new StringBuilder("import java.util.*; class Part" + i + " {");
            for (int j = 0; j < 10; j++)
                source.append("long count" + j + "(List<String> names) { return names.stream().map(name -> name.length() + " + j
                    + ").filter(n -> n > 2).count() + new Part" + RANDOM.nextInt(150) + "().hashCode(); }");
            arguments.add(Files.writeString(folder.resolve("Part" + i + ".java"), source + "}").toString());
        }
        for (int round = 0; round < 12; round++)
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(new String[0])) != 0)
                throw new IllegalStateException("the sources do not compile");
    }
}
