"""Sizing advice, the distribution and phases of pauses, CPU times, and a window of the log."""

import re

from gc_support import MB, NAMES, GcTest, events_of, own_log, path_of, report_of, text_of
from support import heapsift, heapsift_json


def steady(live, heap, pause, step=10.0, count=200, kind="full"):
    return [{"event": kind, "id": number, "time": step * (number + 1), "duration": pause, "cause": "Allocation Failure",
             "heap_before": heap * MB, "heap_after": live * MB, "heap_capacity": heap * MB} for number in range(count)]


def sizing_of(events, heap, collector="serial", **jvm):
    return report_of(own_log(events, collector=collector, heap_max=heap * MB, **jvm))["sizing"]


class Sizing(GcTest):
    def test_a_tight_heap_grows_and_the_cost_falls_with_the_free_room(self):
        sizing = sizing_of(steady(400, 600, pause=0.5, step=2.5), 600)
        self.assertTrue(1000 * MB <= sizing["heap"] <= 2400 * MB, sizing)
        paused = 0.5 * 200 / (sizing["heap"] / MB - 400)
        self.assertAlmostEqual(sizing["throughput"], 2 / (2 + paused), delta=0.002)
        self.assertGreater(sizing["container"], sizing["heap"] + 128 * MB)

    def test_a_heap_that_serves_well_stays(self):
        self.assertEqual(sizing_of(steady(400, 1000, pause=0.1), 1000)["heap"], 1000 * MB)

    def test_a_heap_is_cut_by_half_at_most_and_only_after_a_long_run(self):
        self.assertEqual(sizing_of(steady(50, 4096, pause=0.01), 4096)["heap"], 2048 * MB)
        self.assertEqual(sizing_of(steady(50, 4096, pause=0.001, step=1), 4096)["heap"], 4096 * MB)

    def test_a_leak_or_a_death_gets_no_size(self):
        climb = steady(100, 1000, pause=0.1)
        for number, event in enumerate(climb):
            event["heap_after"] += number * MB
        death = report_of(text_of("17-g1-leak"))["sizing"]
        for sizing, basis in (sizing_of(climb, 1000), "rising"), (death, "exhausted"):
            self.assert_figures(sizing, {"basis": basis, "heap": None, "container": None})

    def test_another_collector_is_named_only_with_a_reason(self):
        cases = [("parallel", 0.1, "full", None), ("parallel", 3, "full", "g1"), ("cms", 0.1, "young", "g1"),
                 ("g1", 0.1, "young", None), ("g1", 0.6, "young", "zgc"), ("zgc", 0.001, "young", None)]
        for collector, pause, kind, better in cases:
            sizing = sizing_of(steady(2000, 8000, pause, step=100, kind=kind), 8000, collector, jvm_version="21.0.1")
            self.assertEqual((sizing["collector"], sizing["reason"] is None), (better, better is None), collector)


class Pauses(GcTest):
    def test_the_distribution_and_the_longest_are_those_of_the_events(self):
        for name in NAMES:
            report = report_of(text_of(name))
            kinds = "young", "mixed", "full", "degenerated", "remark", "phase"
            events = events_of(text_of(name))
            pauses = sorted((event["duration"] for event in events if event["event"] in kinds), reverse=True)
            for row in report["distribution"]:
                inside = [pause for pause in pauses if row["from_s"] <= pause < (row.get("below_s") or 1e9)]
                self.assertEqual(row["pauses"], len(inside), name)
            self.assertEqual(sum(row["pauses"] for row in report["distribution"]), len(pauses), name)
            for row, pause in zip(report["longest"], pauses):
                self.assertAlmostEqual(row["duration_s"], pause, delta=1e-6, msg=name)

    def test_cpu_times_are_the_logs_own(self):
        times = re.findall(r"User=(\S+)s Sys=(\S+)s", text_of("17-g1-quiet"))
        self.assert_figures(report_of(text_of("17-g1-quiet"))["cpu"], {
            "user_s": sum(float(user) for user, _ in times), "system_s": sum(float(system) for _, system in times)})

    def test_each_full_collection_keeps_its_longest_phase(self):
        text = text_of("17-g1-leak")
        fulls = [event for event in events_of(text) if event["event"] == "full"]
        self.assertTrue(fulls)
        for event in fulls:
            phases = re.findall(rf"GC\({event['id']}\) (Phase \d: [\w ]+?) ([\d.]+)ms", text)
            name, milliseconds = max(phases, key=lambda phase: float(phase[1]))
            self.assert_figures(event, {"phase": name, "phase_duration": float(milliseconds) / 1000})

    def test_a_part_of_a_phase_takes_its_place_if_it_is_most_of_it(self):
        for mean, expected in ("700.0", "Object Copy"), ("100.0", "Evacuate Collection Set"):
            log = ("[1.0s] GC(0)   Evacuate Collection Set: 900.0ms\n"
                   f"[1.0s] GC(0)     Object Copy (ms):   Min: 1.0, Avg: {mean}, Max: 900.0, Diff: 1.0\n"
                   "[1.0s] GC(0)   Other: 5.0ms\n"
                   "[1.0s] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M) 910.000ms\n")
            self.assertEqual(report_of(log)["by_phase"][0]["phase"], expected)

    def test_jdk_8_has_phases_too(self):
        text = text_of("8-g1-mixed")
        copies = {float(mean) for mean in re.findall(r"Object Copy \(ms\): Min: \S+ Avg: ([\d.]+)", text)}
        kept = {round(event["phase_duration"] * 1000, 1) for event in events_of(text)
                if event.get("phase") == "Object Copy"}
        self.assertTrue(kept and kept <= copies)


class Window(GcTest):
    LOG = "".join(f"[2026-03-01T{hour:02}:00:00.000+0200][{hour * 3600 + 5}.000s] GC({hour}) Pause Young (Normal) "
                  "(G1 Evacuation Pause) 24M->4M(256M) 0.000ms\n" for hour in range(24))

    def pauses(self, *options):
        return heapsift_json("gc", "-", *options, input=self.LOG)["pauses"]

    def test_by_uptime(self):
        self.assertEqual([self.pauses("--from", "2h"), self.pauses("--to", "90m"), self.pauses("--from=1h", "--to=3h")],
                         [22, 2, 2])

    def test_a_date_is_in_the_logs_zone_unless_it_has_its_own(self):
        for date, pauses in (("2026-03-01T20:00", 4), ("2026-03-01 20:00:01", 3), ("2026-03-01t20:00z", 2),
                             ("2026-03-01T20:00+05:00", 7), ("2026-03-01", 24)):
            self.assertEqual(self.pauses("--from", date), pauses, date)
        self.assertEqual(self.pauses("--to", "2026-03-01"), 24)

    def test_rates_are_of_the_window_alone(self):
        log = own_log({**event, "id": None} for event in steady(100, 300, pause=1))
        self.assertAlmostEqual(heapsift_json("gc", "-", "--from", "50s", "--to", "100s", input=log)["elapsed_s"], 51)

    def test_what_cannot_apply_is_refused(self):
        undated = re.sub(r"\[2026.*?\]", "", self.LOG)
        for options, log, message in ((["--from", "10"], self.LOG, "takes an uptime"),
                                      (["--from", "2h", "--to", "1h"], self.LOG, "later than"),
                                      (["--from", "2d"], self.LOG, "no collection between"),
                                      (["--to", "2026-03-01"], undated, "has no dates")):
            self.assertIn(message, heapsift("gc", "-", *options, input=log, status=2).stderr)

    def test_events_follow_the_window(self):
        lines = heapsift("gc", path_of("17-g1-quiet"), "--events", "--to", "0.5s").stdout.splitlines()
        inside = [event for event in events_of(text_of("17-g1-quiet")) if event["time"] <= 0.5]
        self.assertEqual(sum('"duration"' in line for line in lines), sum("duration" in event for event in inside))
