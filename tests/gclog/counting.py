"""Counts the pauses of a clean HotSpot log in the plainest way, as a check that shares nothing with heapsift."""

import re


def unified_pauses(text):
    pauses = []
    pattern = r"GC\((\d+)\) (?:[YyO]: )?Pause (?!Roots|Weak Roots|Mark Try|Remap TLABS|Retire TLABS)(.*) ([\d.]+)ms$"
    for number, name, milliseconds in re.findall(pattern, text, re.M):
        full = name.startswith("Full")
        if pauses and pauses[-1][0] > int(number):
            inner = pauses[-1][1]
            if name.startswith("Young") and inner.startswith("Full") or name.startswith("Remark") and "CMS Final" in inner:
                full = pauses.pop()[3]
        pauses.append((int(number), name, float(milliseconds) / 1000, full))
    return [pause[2:] for pause in pauses]


def legacy_pauses(text):
    text = re.sub(r"\[(GC concurrent|GC Worker|CMS-concurrent)[^\]]*\]|\[0x[^)]*\)", "", text)
    pauses, depth = [], 0
    for bracket in re.finditer(r"[\[\]]", text):
        if bracket[0] == "[":
            start = bracket.start() if depth == 0 else start
            depth += 1
            continue
        depth -= 1
        record = text[start : bracket.end()] if depth == 0 else ""
        if record.startswith(("[GC", "[Full GC")):
            full = record.startswith("[Full") or re.search(r"\[(Tenured|CMS(?! Perm))", record)
            pauses.append((float(re.search(r"([\d.]+) secs\]$", record)[1]), bool(full)))
    return pauses


def count(text):
    pauses = unified_pauses(text) if "GC(0)" in text else legacy_pauses(text)
    durations = [duration for duration, _ in pauses]
    return {
        "pauses": len(pauses),
        "full_gcs": sum(full for _, full in pauses),
        "pause_total_s": float(sum(durations)),
        "pause_max_s": max(durations, default=0.0),
    }
