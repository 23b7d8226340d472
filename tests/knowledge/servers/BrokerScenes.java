import java.io.File;
import java.net.InetSocketAddress;
import javax.jms.Connection;
import javax.jms.Destination;
import javax.jms.MessageProducer;
import javax.jms.Session;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** ActiveMQ and ZooKeeper. */
public class BrokerScenes {
    static BrokerService broker;
    static ZooKeeper client;

    interface Use {
        void accept(Connection connection, Session session) throws Exception;
    }

    static final class View implements Watcher {
        final byte[] text = new byte[10_000];

        @Override
        public void process(WatchedEvent event) { }
    }

    public static void main(String[] args) throws Exception {
        withBroker("offline_subscriber", (connection, session) -> {
            session.createDurableSubscriber(session.createTopic("orders"), "reports").close();
            send(session, session.createTopic("orders"));
        });
        withBroker("unread_queue", (connection, session) -> send(session, session.createQueue("orders")));
        withBroker("backlog", (connection, session) -> {
            session.createConsumer(session.createQueue("orders?consumer.prefetchSize=1"));
            send(session, session.createQueue("orders"));
        });
        withBroker("open_sessions", (connection, session) -> {
            for (int i = 0; i < 10_000; i++) connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        });
        ServerCnxnFactory server = ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 10);
        server.startup(new ZooKeeperServer(new File("."), new File("."), 10_000));
        watch(server, "watchers_on_one_node", 1);
        watch(server, "a_watcher_on_each_node", 1500);
    }

    static void withBroker(String name, Use use) throws Exception {
        broker = new BrokerService();
        broker.setPersistent(false);
        broker.setUseJmx(false);
        broker.start();
        Connection connection = new ActiveMQConnectionFactory("vm://localhost").createConnection();
        connection.setClientID("reporting");
        connection.start();
        use.accept(connection, connection.createSession(false, Session.AUTO_ACKNOWLEDGE));
        Scenes.dump(name);
        connection.close();
        broker.stop();
        broker = null;
    }

    static void send(Session session, Destination destination) throws Exception {
        MessageProducer producer = session.createProducer(destination);
        for (int i = 0; i < 3000; i++) producer.send(session.createTextMessage("x".repeat(7000)));
    }

    static void watch(ServerCnxnFactory server, String name, int nodes) throws Exception {
        client = new ZooKeeper("127.0.0.1:" + server.getLocalPort(), 100_000, event -> { });
        for (int i = 0; i < 1500; i++) client.exists("/flag" + i % nodes, new View());
        Scenes.dump(name);
        client.close();
    }
}
