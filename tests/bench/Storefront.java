import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import jakarta.servlet.http.*;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** A shop on Tomcat with a large catalog, and its client: `Storefront leak|healthy|cache REQUESTS_A_SECOND`. */
public class Storefront {
    record Product(String sku, String title, byte[] picture) {}
    record Visit(String page, String agent, long time) {}

    static final class Pages extends HttpServlet {
        final Map<String, Product> catalog = new HashMap<>();
        final Map<String, Visit> visits = new ConcurrentHashMap<>();
        final Map<String, Visit> recent = Collections.synchronizedMap(new Recent());
        final String kind;

        static final class Recent extends LinkedHashMap<String, Visit> {
            final int maxSize = 200_000;
            @Override protected boolean removeEldestEntry(Map.Entry<String, Visit> eldest) { return size() > maxSize; }
        }

        Pages(String kind) {
            this.kind = kind;
            for (int i = 0; i < 100_000; i++) catalog.put("SKU-" + i, new Product("SKU-" + i, "Product " + i, new byte[800]));
        }

        @Override protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            String id = request.getParameter("id");
            StringBuilder page = new StringBuilder();
            for (int i = 0; i < 20; i++)
                page.append("<li>").append(catalog.get("SKU-" + (Long.parseLong(id) * 20 + i) % 100_000).title()).append("</li>");
            Visit visit = new Visit(page.toString(), request.getHeader("User-Agent"), System.nanoTime());
            (kind.equals("cache") ? recent : visits).put(id, visit);
            response.getWriter().print(visit.page());
            if (kind.equals("healthy")) visits.remove(id);
        }
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "pages", new Pages(args[0]));
        context.addServletMappingDecoded("/*", "pages");
        tomcat.start();
        String address = "http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/?id=";
        int rate = Integer.parseInt(args[1]);
        AtomicLong requests = new AtomicLong();
        Runnable request = () -> {
            try (InputStream in = URI.create(address + requests.getAndIncrement()).toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        ScheduledExecutorService client = Executors.newSingleThreadScheduledExecutor();
        client.scheduleAtFixedRate(request, 0, 1_000_000_000 / rate, TimeUnit.NANOSECONDS);
        System.out.println("ready");
        System.in.read();
        System.exit(0);
    }
}
