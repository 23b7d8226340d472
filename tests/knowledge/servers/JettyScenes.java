import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.session.SessionHandler;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.webapp.WebAppContext;

/** The argument is the folder of a web application. */
public class JettyScenes {
    static Server server;

    static final class PlainRequest extends Request {
        PlainRequest() {
            super(null, null);
        }

        @Override
        public boolean isSecure() {
            return false;
        }
    }

    public static void main(String[] args) throws Exception {
        sessions("sessions_for_ever", -1);
        sessions("sessions_that_expire", 1800);
        pools("idle_pool", 1, 300);
        pools("idle_pools", 100, 3);
        stoppedApplication(args[0]);
    }

    static void sessions(String name, int timeout) throws Exception {
        server = new Server();
        ServletContextHandler context = new ServletContextHandler(server, "/", ServletContextHandler.SESSIONS);
        SessionHandler handler = context.getSessionHandler();
        handler.setMaxInactiveInterval(timeout);
        server.start();
        for (int i = 0; i < 1000; i++) {
            handler.newHttpSession(new PlainRequest()).setAttribute("cart", new byte[20_000]);
        }
        Scenes.dump(name);
        server.stop();
    }

    static void pools(String name, int count, int threads) throws Exception {
        QueuedThreadPool[] pools = new QueuedThreadPool[count];
        for (int i = 0; i < count; i++) {
            pools[i] = new QueuedThreadPool(threads, threads);
            pools[i].start();
        }
        Scenes.awaitSleep("qtp");
        Scenes.dump(name);
        for (QueuedThreadPool pool : pools) pool.stop();
    }

    static void stoppedApplication(String folder) throws Exception {
        for (int i = 0; i < 3; i++) {
            server = new Server();
            WebAppContext context = new WebAppContext(folder, "/");
            context.setDefaultsDescriptor(null);
            server.setHandler(context);
            server.start();
            Scenes.leaveVisitor(context.getClassLoader());
            if (i == 0) Scenes.dump("running_application");
            server.stop();
        }
        Scenes.dump("stopped_application");
    }
}
