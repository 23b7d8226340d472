import com.sun.net.httpserver.HttpServer;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.*;
import java.io.*;
import java.net.*;
import java.nio.file.Files;
import java.sql.*;
import java.util.concurrent.*;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.catalina.startup.Tomcat;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.ServerConnector;

/** Real servers, drivers and a broker, each stopped in the middle of one piece of work. */
public class Serving {
    static final Semaphore arrived = new Semaphore(0);
    static final BlockingQueue<Object> never = new LinkedBlockingQueue<>();
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final java.util.List<Object> kept = new java.util.ArrayList<>();

    /** It waits as an idle thread would. */
    public static int hold() {
        arrived.release();
        try {
            return never.take().hashCode();
        } catch (InterruptedException stop) {
            return 0;
        }
    }

    static void inThread(String name, Callable<Object> work) {
        FutureTask<Object> task = new FutureTask<>(work) {
            @Override
            protected void setException(Throwable failure) {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        };
        new Thread(task, name).start();
    }

    static void request(int port, String line) throws IOException {
        Socket socket = new Socket(LOOPBACK, port);
        kept.add(socket);
        socket.getOutputStream().write((line + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n").getBytes());
    }

    static Object query(String url, String setUp, String sql) throws SQLException {
        Connection connection = DriverManager.getConnection(url);
        connection.createStatement().execute(setUp);
        PreparedStatement other = connection.prepareStatement("VALUES 'not running'");
        connection.prepareStatement(sql).executeQuery().next();
        return other;
    }

    static void tomcat(File folder) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(folder.getPath());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", LOOPBACK.getHostAddress());
        org.apache.catalina.Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "all", new jakarta.servlet.GenericServlet() {
            @Override
            public void service(jakarta.servlet.ServletRequest in, jakarta.servlet.ServletResponse out) {
                try {
                    query("jdbc:h2:mem:", "CREATE ALIAS HOLD FOR 'Serving.hold'", "SELECT HOLD() AS h2_secret");
                } catch (SQLException failure) {
                    failure.printStackTrace();
                    Runtime.getRuntime().halt(1);
                }
            }
        });
        context.addServletMappingDecoded("/*", "all");
        tomcat.start();
        request(tomcat.getConnector().getLocalPort(), "GET /tomcat/orders?token=secret");
    }

    static void jetty() throws Exception {
        var server = new org.eclipse.jetty.server.Server(new InetSocketAddress(LOOPBACK, 0));
        server.setHandler(new org.eclipse.jetty.server.handler.AbstractHandler() {
            @Override
            public void handle(String target, Request base, javax.servlet.http.HttpServletRequest in,
                               javax.servlet.http.HttpServletResponse out) {
                hold();
            }
        });
        server.start();
        request(((ServerConnector) server.getConnectors()[0]).getLocalPort(), "POST /jetty/cart?user=secret");
    }

    static void netty() throws Exception {
        Channel server = new ServerBootstrap().group(new NioEventLoopGroup(2)).channel(NioServerSocketChannel.class)
            .childHandler(new ChannelInitializer<>() {
                @Override
                protected void initChannel(Channel channel) {
                    channel.pipeline().addLast(new HttpServerCodec(), new HttpObjectAggregator(1024),
                        new SimpleChannelInboundHandler<FullHttpRequest>() {
                            @Override
                            protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
                                hold();
                            }
                        });
                }
            }).bind(LOOPBACK, 0).sync().channel();
        request(((InetSocketAddress) server.localAddress()).getPort(), "PUT /netty/secret");
    }

    static void jdk() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
        server.createContext("/", exchange -> hold());
        server.start();
        request(server.getAddress().getPort(), "DELETE /jdk?key=secret");
    }

    static void activeMq() throws Exception {
        var connection = new ActiveMQConnectionFactory("vm://local?marshal=true&broker.persistent=false&broker.useJmx=false")
            .createConnection();
        var session = connection.createSession(false, javax.jms.Session.AUTO_ACKNOWLEDGE);
        var queue = session.createQueue("invoices");
        session.createProducer(queue).send(session.createTextMessage("a secret for Zoë"));
        session.createConsumer(queue).setMessageListener(message -> hold());
        connection.start();
    }

    /** The real driver, and a server that lets it in and never answers its query. */
    static void postgresql() throws Exception {
        ServerSocket server = new ServerSocket(0, 1, LOOPBACK);
        inThread("postgresql", () -> DriverManager
            .getConnection("jdbc:postgresql://" + LOOPBACK.getHostAddress() + ":" + server.getLocalPort()
                           + "/shop?user=u&sslmode=disable&gssEncMode=disable&assumeMinServerVersion=9.4")
            .createStatement().executeQuery("SELECT * FROM pg_secret"));
        Socket client = server.accept();
        kept.add(client);
        DataInputStream in = new DataInputStream(client.getInputStream());
        in.readNBytes(in.readInt() - 4);
        client.getOutputStream().write("R\0\0\0\b\0\0\0\0S\0\0\0\30server_version\00015.0\0Z\0\0\0\5I".getBytes());
        if (in.read() > 0) arrived.release();
    }

    public static void main(String[] arguments) throws Exception {
        File folder = Files.createTempDirectory(new File(arguments[0]).getParentFile().toPath(), "base").toFile();
        System.setProperty("derby.system.home", folder.getPath());
        System.setProperty("hsqldb.method_class_names", "Serving.*");
        String function = "CREATE FUNCTION HOLD_ON() RETURNS INT LANGUAGE JAVA NO SQL ";
        inThread("derby", () -> query("jdbc:derby:memory:shop;create=true",
                                      function + "PARAMETER STYLE JAVA EXTERNAL NAME 'Serving.hold'",
                                      "VALUES HOLD_ON() -- derby secret"));
        inThread("hsqldb", () -> query("jdbc:hsqldb:mem:shop", function + "EXTERNAL NAME 'CLASSPATH:Serving.hold'",
                                       "VALUES HOLD_ON() -- hsqldb secret"));
        tomcat(folder);
        jetty();
        netty();
        jdk();
        activeMq();
        postgresql();
        boolean haveAllArrived = arrived.tryAcquire(8, 200, TimeUnit.SECONDS);
        if (haveAllArrived) Dumper.dump(arguments[0], true);
        Runtime.getRuntime().halt(haveAllArrived ? 0 : 1);
    }
}
