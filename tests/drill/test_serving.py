"""`threads` says what the threads of real servers and drivers are serving."""

import unittest

from drill_support import dump, need_jars, versions
from support import heapsift, heapsift_json

JARS = """tomcat10-embed-core tomcat10-annotations-api jetty9-server jetty9-http jetty9-io jetty9-util servlet-api
    netty-buffer netty-codec netty-codec-http netty-common netty-resolver netty-transport jctools-core
    activemq-broker activemq-client geronimo-jms_1.1_spec geronimo-j2ee-management-1.1-spec hawtbuf slf4j-api slf4j-nop
    h2 derby hsqldb postgresql"""


class Serving(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.path, _ = dump("Serving", versions()[0], jars=need_jars(JARS, is_extra=True))

    def test_each_piece_of_work_is_named(self):
        report = heapsift_json("threads", self.path, "--show-values", "--top", 0)
        served = [[(row["kind"], row["text"]) for row in group["serving"]] for group in report["groups"]]
        self.assertCountEqual(filter(None, served), [
            [("request", "GET /tomcat/orders?token=secret"), ("sql", "SELECT HOLD() AS h2_secret")],
            [("request", "POST /jetty/cart?user=secret")],
            [("request", "PUT /netty/secret")],
            [("request", "DELETE /jdk?key=secret")],
            [("message", "invoices: a secret for Zoë")],
            [("sql", "VALUES HOLD_ON() -- derby secret")],
            [("sql", "VALUES HOLD_ON() -- hsqldb secret")],
            [("sql", "SELECT * FROM pg_secret")],
        ])

    def test_working_threads_come_first(self):
        report = heapsift_json("threads", self.path, "--show-values", "--top", 0)
        for rows in (report["threads"], report["groups"]):
            working = [row["working"] for row in rows]
            self.assertEqual(working, sorted(working, reverse=True))
        self.assertTrue(all(thread["working"] for thread in report["threads"] if thread["serving"]))
        idle = {thread["name"] for thread in report["threads"] if not thread["working"]}
        self.assertLessEqual({"Finalizer", "Reference Handler", "Signal Dispatcher"}, idle)

    def test_nothing_of_it_shows_unasked(self):
        for form in ("text", "json"):
            self.assertNotIn("secret", heapsift("threads", self.path, "--top", 0, "--format", form).stdout)
