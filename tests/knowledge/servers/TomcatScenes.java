import java.io.File;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.catalina.Context;
import org.apache.catalina.Session;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.jasper.runtime.BodyContentImpl;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

/** The argument is the folder of a web application. */
public class TomcatScenes {
    static Tomcat tomcat = new Tomcat();

    public static void main(String[] args) throws Exception {
        tomcat.setSilent(true);
        tomcat.start();
        sessions("sessions_for_ever", -1);
        sessions("sessions_that_expire", 1800);
        invalidSessions();
        buffers("header_buffers", "maxHttpHeaderSize");
        buffers("socket_buffers", "socket.appWriteBufSize");
        tagBodies();
        idlePool();
        stoppedApplication(args[0]);
    }

    static Context deploy(String folder) {
        return tomcat.addContext("/shop", new File(folder).getAbsolutePath());
    }

    static Session newSession(Context context) {
        Session session = context.getManager().createSession(null);
        session.getSession().setAttribute("cart", new byte[20_000]);
        return session;
    }

    static void sessions(String name, int timeout) throws Exception {
        Context context = deploy(".");
        for (int i = 0; i < 1000; i++) newSession(context).setMaxInactiveInterval(timeout);
        Scenes.dump(name);
        tomcat.getHost().removeChild(context);
    }

    static void invalidSessions() throws Exception {
        Context context = deploy(".");
        for (int i = 0; i < 30_000; i++) {
            Session session = context.getManager().createSession(null);
            Scenes.kept.add(session.getSession());
            session.expire();
        }
        Scenes.dump("invalid_sessions");
        tomcat.getHost().removeChild(context);
    }

    static void buffers(String name, String setting) throws Exception {
        int requests = 6;
        CountDownLatch arrived = new CountDownLatch(requests), dumped = new CountDownLatch(1);
        Context context = deploy(".");
        Tomcat.addServlet(context, "slow", new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) {
                arrived.countDown();
                try {
                    dumped.await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }
        }).addMapping("/*");
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty(setting, "3000000");
        tomcat.getService().addConnector(connector);
        for (int i = 0; i < requests; i++) {
            Socket socket = new Socket("127.0.0.1", connector.getLocalPort());
            socket.getOutputStream().write("GET /shop/ HTTP/1.0\r\n\r\n".getBytes());
            Scenes.kept.add(socket);
        }
        arrived.await();
        Scenes.dump(name);
        dumped.countDown();
        tomcat.getService().removeConnector(connector);
        connector.destroy();
        tomcat.getHost().removeChild(context);
    }

    static void tagBodies() throws Exception {
        for (int i = 0; i < 10; i++) {
            BodyContentImpl body = new BodyContentImpl(null, false, 512);
            body.write(new char[1_000_000]);
            body.clearBody();
            Scenes.kept.add(body);
        }
        Scenes.dump("tag_bodies");
    }

    static void idlePool() throws Exception {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(300, 300, 1, TimeUnit.HOURS, new TaskQueue());
        pool.prestartAllCoreThreads();
        Scenes.awaitSleep("pool-");
        Scenes.dump("idle_pool");
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
    }

    static void stoppedApplication(String folder) throws Exception {
        for (int i = 0; i < 3; i++) {
            Context context = deploy(folder);
            Scenes.leaveVisitor(context.getLoader().getClassLoader());
            if (i == 0) Scenes.dump("running_application");
            tomcat.getHost().removeChild(context);
        }
        Scenes.dump("stopped_application");
    }
}
