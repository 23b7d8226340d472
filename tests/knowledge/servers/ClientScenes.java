import java.io.Closeable;
import java.net.http.HttpClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.util.TimeValue;
import org.apache.http.impl.client.BasicCookieStore;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.cookie.BasicClientCookie;

/** HTTP clients. None sends a request. */
public class ClientScenes {
    public static void main(String[] args) throws Exception {
        Callable<Closeable> version4 = () -> HttpClients.custom().setSSLContext(SSLContext.getDefault())
                .evictIdleConnections(1, TimeUnit.HOURS).build();
        clients("one_client", 1, version4);
        clients("clients_4", 300, version4);
        clients("clients_5", 300, () -> org.apache.hc.client5.http.impl.classic.HttpClients.custom()
                .evictIdleConnections(TimeValue.ofHours(1)).build());
        cookies();
        for (int i = 0; i < 300; i++) Scenes.kept.add(HttpClient.newHttpClient());
        Scenes.dump("jdk_clients");
    }

    static void clients(String name, int count, Callable<Closeable> builder) throws Exception {
        List<Closeable> clients = new ArrayList<>();
        for (int i = 0; i < count; i++) clients.add(builder.call());
        Scenes.awaitSleep("Connection evictor");
        Scenes.awaitSleep("idle-connection-evictor");
        Scenes.dump(name);
        for (Closeable client : clients) client.close();
    }

    static void cookies() throws Exception {
        BasicCookieStore store = new BasicCookieStore();
        for (int i = 0; i < 5000; i++) store.addCookie(new BasicClientCookie("visit" + i, "x".repeat(4000)));
        Scenes.kept.add(store);
        Scenes.dump("cookies");
    }
}
