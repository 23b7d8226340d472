"""The packs on servers, brokers, HTTP clients, Android and coroutines, against the programs in servers/."""

import functools
import unittest
from pathlib import Path

from support import QUICK_START, corpus, heapsift_json, javac, jdk, run, scratch

PROGRAMS = Path(__file__).parent / "servers"
JARS = Path("/usr/share/java")
NETTY = "netty-common netty-buffer netty-transport netty-resolver jctools-core"

VISITOR = {"shop.Visitor": "{ static final byte[] TEMPLATES = new byte[7_000_000]; }"}
STAND_INS = {
    "android.app.Activity": "{ public boolean mDestroyed; }",
    "android.app.Fragment": "{ Object mManager; boolean mCalled = true; }",
    "android.app.Service": "{ public Object mToken, mThread = new Object(); }",
    "androidx.fragment.app.Fragment": "{ Object mFragmentManager; public boolean mCalled; }",
    "leakcanary.KeyedWeakReference": """extends java.lang.ref.WeakReference<Object> {
        public long retainedUptimeMillis;
        public KeyedWeakReference(Object watched) { super(watched); } }""",
    "org.apache.kafka.clients.consumer.internals.FetchBuffer":
        "{ public Queue<Object> completedFetches = new ConcurrentLinkedQueue<>(); }",
    "org.apache.kafka.clients.producer.internals.RecordAccumulator":
        "{ public Map<Object, Object> topicInfoMap = new ConcurrentHashMap<>(); }",
    "org.apache.kafka.clients.producer.internals.Sender":
        "implements Runnable { public void run() { new Semaphore(0).acquireUninterruptibly(); } }",
    "org.eclipse.jetty.session.DefaultSessionCache":
        "{ public Map<Object, Object> _sessions = new ConcurrentHashMap<>(); int _evictionPolicy = -1; }",
    "org.eclipse.jetty.session.ManagedSession":
        "{ SessionData _sessionData = new SessionData(); boolean _newSession = true; }",
    "org.eclipse.jetty.session.SessionData": "{ long _maxInactiveMs = -1; Object _attributes = new byte[20_000]; }",
}


def compile_java(output, sources, class_path="."):
    javac("-cp", class_path, *sources, into=output)


def write_classes(bodies):
    """A source file for each class, of which only the name and what follows it are given."""
    folder = scratch()
    for name, body in bodies.items():
        package, simple = name.rsplit(".", 1)
        path = folder / package / f"{simple}.java"
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            f"package {package}; import java.util.*; import java.util.concurrent.*; public class {simple} {body}")
        yield path


@functools.lru_cache(maxsize=None)
def web_application():
    folder = scratch()
    compile_java(folder / "WEB-INF/classes", write_classes(VISITOR))
    return folder


class Scenes(unittest.TestCase):
    """Runs a program once, and diagnoses the dumps that it leaves."""

    program, jars, flags, stand_ins = "", "", [], {}

    @classmethod
    def argument(cls):
        return "none"

    @classmethod
    def setUpClass(cls):
        jars = [JARS / f"{name}.jar" for name in cls.jars.split()]
        for jar in jars:
            if not jar.exists():
                raise unittest.SkipTest(f"{jar} is not installed; run scripts/install-packages libraries extras")
        cls.folder = scratch()
        class_path = ":".join(map(str, [cls.folder / "classes", *jars]))
        sources = [PROGRAMS / "Scenes.java", PROGRAMS / f"{cls.program}.java", *write_classes(cls.stand_ins)]
        compile_java(cls.folder / "classes", sources, class_path)
        run(jdk() / "bin/java", *QUICK_START, "-Xmx256m", *cls.flags, "-cp", class_path, "Scenes", cls.program,
            cls.argument(), cwd=cls.folder)

    @classmethod
    def tearDownClass(cls):
        for dump in cls.folder.glob("*.hprof*"):
            dump.unlink()

    def diagnose(self, scene):
        return heapsift_json("analyze", self.folder / f"{scene}.hprof")

    def assert_leak(self, scene, evidence, advice, area="heap"):
        report = self.diagnose(scene)
        verdict = report["verdict"]
        self.assertEqual(verdict["kind"], "leak", verdict["evidence"])
        self.assertIn(verdict["area"], area.split(" or "))
        self.assertIn(evidence, " ".join(verdict["evidence"]))
        self.assertIn(advice, verdict["advice"][0])
        return report

    def assert_needed(self, scene, evidence):
        verdict = self.diagnose(scene)["verdict"]
        self.assertEqual(verdict["kind"], "healthy", verdict["evidence"])
        self.assertIn(evidence, " ".join(verdict["evidence"]))

    def assert_no_leak(self, scene):
        verdict = self.diagnose(scene)["verdict"]
        self.assertNotEqual(verdict["kind"], "leak", verdict["evidence"])

    def assert_silent(self, scene, evidence):
        """For a heap that other evidence may speak against."""
        self.assertNotIn(evidence, " ".join(self.diagnose(scene)["verdict"]["evidence"]))


class Tomcat(Scenes):
    program = "TomcatScenes"
    jars = "tomcat10-embed-core tomcat10-embed-jasper tomcat10-embed-el tomcat10-annotations-api"
    argument = staticmethod(web_application)

    def test_sessions_leak_only_without_a_timeout(self):
        self.assert_leak("sessions_for_ever", "have no timeout", "<session-timeout>")
        self.assert_needed("sessions_that_expire", "have a timeout")

    def test_invalid_sessions_in_a_list(self):
        self.assert_leak("invalid_sessions", "were invalidated", "sessionDestroyed")

    def test_buffers_that_a_setting_sizes(self):
        self.assert_needed("header_buffers", "maxHttpHeaderSize")
        self.assert_needed("socket_buffers", "two buffers for each connection")
        self.assert_needed("tag_bodies", "bodies of JSP tags")

    def test_one_idle_pool_is_no_leak(self):
        self.assert_no_leak("idle_pool")

    def test_a_loader_leaks_once_its_application_has_stopped(self):
        self.assert_silent("running_application", "has stopped")
        self.assert_leak("stopped_application", "web application has stopped", "`remove()` on `Scenes.VISITOR`",
                         area="heap or metaspace")


class Jetty(Scenes):
    program = "JettyScenes"
    jars = ("jetty9-server jetty9-servlet jetty9-security jetty9-http jetty9-io jetty9-util jetty9-util-ajax "
            "jetty9-webapp jetty9-xml servlet-api")
    argument = staticmethod(web_application)

    def test_sessions_leak_only_without_a_timeout(self):
        self.assert_leak("sessions_for_ever", "have no timeout", "setMaxInactiveInterval")
        self.assert_needed("sessions_that_expire", "have a timeout")

    def test_idle_threads_leak_only_in_many_pools(self):
        self.assert_no_leak("idle_pool")
        self.assert_leak("idle_pools", "100 ", "`stop()`", area="threads")

    def test_a_loader_leaks_once_its_application_has_stopped(self):
        self.assert_silent("running_application", "has stopped")
        self.assert_leak("stopped_application", "web application has stopped", "`remove()` on `Scenes.VISITOR`",
                         area="heap or metaspace")


class Netty(Scenes):
    program, jars = "NettyScenes", NETTY

    def test_closed_channels_in_a_list(self):
        self.assert_leak("closed_channels", "channels are closed", "closeFuture()")

    def test_writes_leak_only_past_the_water_mark(self):
        self.assert_leak("past_the_water_mark", "high water mark", "isWritable()", area="direct")
        self.assert_silent("below_the_water_mark", "high water mark")

    def test_the_event_loops_of_a_group_are_one_pool(self):
        self.assert_no_leak("one_group")

    def test_timers_that_are_never_stopped(self):
        self.assert_leak("timers", "Each HashedWheelTimer", "`stop()`", area="threads")


class NettyWithCleaners(Scenes):
    program, jars, flags = "NettyScenes", NETTY, ["-XX:MaxDirectMemorySize=400m"]

    @classmethod
    def argument(cls):
        return "direct"

    def direct_memory(self, report):
        return next(area for area in report["memory"] if area["area"] == "direct")

    def test_a_list_of_buffers_holds_their_memory(self):
        direct = self.direct_memory(self.diagnose("kept"))
        self.assertEqual(direct["owner"], "NettyScenes.pending")
        # 2,000 buffers of 64 KB take 8 chunks of 16 MB.
        self.assertEqual(direct["bytes"] >> 20, 128)
        self.assert_silent("kept", "no reachable ByteBuf")

    def test_full_chunks_without_buffers_mean_a_missing_release(self):
        self.assert_no_leak("released")
        self.assert_leak("dropped", "no reachable ByteBuf", "`release()`", area="direct")

    def test_running_out(self):
        report = self.assert_leak("ran_out", "ran out of direct memory", "`release()`", area="direct")
        self.assertEqual(report["suspects"][0]["owner"], "NettyScenes.pending")


class NettyWithoutCleaners(NettyWithCleaners):
    flags = NettyWithCleaners.flags + [
        "-Dio.netty.tryReflectionSetAccessible=true", "--add-opens=java.base/java.nio=ALL-UNNAMED"]


class Brokers(Scenes):
    program = "BrokerScenes"
    jars = ("activemq-broker activemq-client geronimo-jms_1.1_spec geronimo-j2ee-management-1.1-spec hawtbuf "
            "zookeeper zookeeper-jute metrics-core snappy-java commons-io slf4j-api slf4j-nop")

    def test_an_offline_durable_subscriber(self):
        self.assert_leak("offline_subscriber", "durable subscri", "offlineDurableSubscriberTimeout")

    def test_a_queue_leaks_only_without_a_consumer(self):
        self.assert_leak("unread_queue", "has no consumer", "purge")
        self.assert_needed("backlog", "has a consumer")

    def test_sessions_that_are_never_closed(self):
        self.assert_leak("open_sessions", "keeps each session", "Close each JMS Session")

    def test_watchers_leak_only_where_a_node_has_many(self):
        self.assert_leak("watchers_on_one_node", "over 100 watchers", "the same Watcher")
        self.assert_silent("a_watcher_on_each_node", "over 100 watchers")


class HttpClients(Scenes):
    program = "ClientScenes"
    jars = "httpclient httpcore commons-logging commons-codec httpclient5 httpcore5 httpcore5-h2 slf4j-api slf4j-nop"

    def test_clients_that_are_never_closed(self):
        self.assert_no_leak("one_client")
        for scene in "clients_4", "clients_5":
            self.assert_leak(scene, "evicts idle or expired", "one CloseableHttpClient", area="threads")
        self.assert_leak("jdk_clients", "selector thread", "one HttpClient", area="threads")

    def test_a_cookie_store(self):
        self.assert_leak("cookies", "cookie store has no limit", "disableCookieManagement()")


class Coroutines(Scenes):
    program, jars = "CoroutineScenes", "kotlin-stdlib kotlinx-coroutines-core atomicfu"

    def test_jobs_that_are_over(self):
        self.assert_leak("completed", "jobs have completed", "invokeOnCompletion")
        self.assert_leak("cancelled", "jobs were cancelled", "invokeOnCompletion")

    def test_jobs_that_run_or_have_a_value_have_not_ended(self):
        for scene in "active", "with_values":
            self.assert_silent(scene, "the jobs")


class StandIns(Scenes):
    program, stand_ins = "StandInScenes", STAND_INS

    def test_destroyed_activities_leak_however_small(self):
        report = self.assert_leak("ended_activities", "3 StandInScenes$CartActivity", "`onDestroy()`")
        self.assertEqual(report["suspects"][0]["owner"], "StandInScenes.listeners")

    def test_fragments_services_and_watched_objects(self):
        self.assert_leak("ended_fragment", "`onDetach()` has run", "FragmentManager")
        self.assert_leak("ended_service", "`onDestroy()` has run", "Binder")
        self.assert_leak("watched_object", "LeakCanary", "StandInScenes.listeners")
        self.assert_no_leak("live_screens")

    def test_a_release_without_the_field_has_not_ended(self):
        self.assert_no_leak("unknown_fragment")

    def test_the_sessions_of_jetty_12(self):
        self.assert_leak("jetty_12_sessions", "have no timeout", "setMaxInactiveInterval")

    def test_kafka(self):
        self.assert_needed("kafka_batches", "buffer.memory")
        self.assert_needed("kafka_fetches", "`poll()`")
        self.assert_leak("kafka_producers", "network thread", "one KafkaProducer", area="threads")


class AndroidDump(unittest.TestCase):
    def test_a_service_that_leakcanary_watches(self):
        dump = corpus("dumps", "android_service_binder.hprof.gz")
        report = heapsift_json("analyze", dump, "--index", scratch() / "index")
        self.assertEqual(report["verdict"]["kind"], "leak")
        self.assertEqual(report["suspects"][0]["class"], "com.example.leakcanary.LeakyService")
        self.assertIn("leakAllTheBinders", str(report["suspects"][0]["chain"]))
