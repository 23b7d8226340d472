import android.app.Activity;
import android.app.Service;
import androidx.fragment.app.Fragment;
import java.util.ArrayList;
import java.util.List;
import leakcanary.KeyedWeakReference;
import org.apache.kafka.clients.consumer.internals.FetchBuffer;
import org.apache.kafka.clients.producer.internals.RecordAccumulator;
import org.apache.kafka.clients.producer.internals.Sender;
import org.eclipse.jetty.session.DefaultSessionCache;
import org.eclipse.jetty.session.ManagedSession;

/** Libraries that Debian does not have. The test writes classes with their names and fields. */
public class StandInScenes {
    static final List<Object> listeners = new ArrayList<>();
    static KeyedWeakReference watched;

    static final class CartActivity extends Activity {
        final byte[] views = new byte[20_000];
    }

    public static void main(String[] args) throws Exception {
        for (boolean isOver : new boolean[] {true, false}) android(isOver);
        // This release has renamed the field that tells.
        listeners.add(new android.app.Fragment());
        dumpListeners("unknown_fragment");
        jetty();
        kafka();
    }

    static void jetty() throws Exception {
        DefaultSessionCache cache = new DefaultSessionCache();
        for (int i = 0; i < 1000; i++) cache._sessions.put(i, new ManagedSession());
        Scenes.kept.add(cache);
        Scenes.dump("jetty_12_sessions");
    }

    static void dumpListeners(String name) throws Exception {
        Scenes.dump(name);
        listeners.clear();
    }

    static void android(boolean isOver) throws Exception {
        for (int i = 0; i < 3; i++) {
            Activity activity = new CartActivity();
            activity.mDestroyed = isOver;
            listeners.add(activity);
        }
        if (isOver) dumpListeners("ended_activities");

        // Unless it has been called, this is a fragment that has yet to be added.
        Fragment fragment = new Fragment();
        fragment.mCalled = isOver;
        listeners.add(fragment);
        if (isOver) dumpListeners("ended_fragment");

        Service service = new Service();
        service.mToken = isOver ? null : new Object();
        listeners.add(service);
        if (isOver) dumpListeners("ended_service");

        Object presenter = new StringBuilder();
        watched = new KeyedWeakReference(presenter);
        watched.retainedUptimeMillis = isOver ? 5000 : -1;
        listeners.add(presenter);
        dumpListeners(isOver ? "watched_object" : "live_screens");
        watched = null;
    }

    static void kafka() throws Exception {
        RecordAccumulator accumulator = new RecordAccumulator();
        for (int i = 0; i < 1000; i++) accumulator.topicInfoMap.put(i, new byte[20_000]);
        Scenes.kept.add(accumulator);
        Scenes.dump("kafka_batches");
        accumulator.topicInfoMap.clear();

        FetchBuffer buffer = new FetchBuffer();
        for (int i = 0; i < 20; i++) buffer.completedFetches.add(new byte[1_000_000]);
        Scenes.kept.add(buffer);
        Scenes.dump("kafka_fetches");
        buffer.completedFetches.clear();

        for (int i = 0; i < 400; i++) new Thread(new Sender(), "kafka-producer-network-thread | " + i).start();
        Scenes.awaitSleep("kafka-");
        Scenes.dump("kafka_producers");
    }
}
