"""Reports in the JDK's and the kernel's forms, with whatever figures a test needs."""

import time

from support import heapsift_json, scratch

MB = 1 << 20
START = 1_800_000_000


def date(seconds):
    return time.strftime("%a %b %e %T UTC %Y\n", time.gmtime(START + seconds))


def histogram(classes, pid=4242):
    """`classes` maps a name to its objects and the size of each."""
    rows = sorted(((count * size, count, name) for name, (count, size) in classes.items()), reverse=True)
    return ((f"{pid}:\n" if pid else "") + " num     #instances         #bytes  class name (module)\n" + "-" * 55 + "\n"
            + "".join(f"{rank:4}: {count:13} {size:14}  {name}\n" for rank, (size, count, name) in enumerate(rows, 1))
            + f"Total {sum(row[1] for row in rows):13} {sum(row[0] for row in rows):14}\n")


def shop(orders, **more):
    return {"[B": (50_000 + orders, 400), "shop.Product": (50_000, 32), "shop.Order": (orders, 24), **more}


def histograms(counts, every=60, **options):
    return "".join(date(every * at) + histogram(shop(count), **options) for at, count in enumerate(counts))


def native_memory(heap=256, **more):
    sizes = {"Java Heap": heap, "Class": 10, "Thread": 5, "Code": 20, "GC": 30, "Other": 1, "Symbol": 4, **more}
    return (f"4242:\n\nNative Memory Tracking:\n\nTotal: reserved=9000000KB, committed={sum(sizes.values()) * 1024}KB\n"
            + "".join(f"-{name:>26} (reserved={size * 1024}KB, committed={size * 1024}KB)\n\n"
                      for name, size in sizes.items()))


def status(resident):
    return f"Name:\tjava\nTgid:\t4242\nNSpid:\t4242\t1\nVmRSS:\t{resident * 1024:8} kB\nRssFile:\t   20480 kB\n"


def smaps(heap, outside):
    def mapping(start, size, resident):
        return (f"{start:x}-{start + size * MB:x} rw-p 00000000 00:00 0\n"
                f"Rss: {resident * 1024} kB\nAnonymous: {resident * 1024} kB\n")

    return mapping(0xF0000000, 200, heap) + mapping(0xFC800000, 56, 0) + mapping(0x7F0000000000, 4096, outside)


def threads(count):
    return "Full thread dump OpenJDK 64-Bit Server VM (21.0.5+11 mixed mode):\n\n" + "".join(
        f'"poller-{number} for ann@example.org" #{number + 20} prio=5 tid=0x1 nid=0x2 waiting on condition\n'
        "\tat java.lang.Thread.sleep(java.base@21.0.5/Native Method)\n\tat shop.Poller.run(Poller.java:9)\n\n"
        for number in range(count)) + '"VM Thread" os_prio=0 tid=0x1 nid=0x2 runnable\n'


def samples(count, **levels):
    """Version 1 of the format, which every release must read. Each level is a function of the sample's number."""
    return f"#heapsift 1 time={START}.000 pid=4242 started={START - 500}.000 java=21.0.5\n" + "".join(
        f"time={START + 10 * at}.000 " + " ".join(f"{name}={int(level(at))}" for name, level in levels.items()) + "\n"
        for at in range(count))


CRASH = """#
# There is insufficient memory for the Java Runtime Environment to continue.
# Native memory allocation (malloc) failed to allocate 1048576 bytes. Error detail: Chunk::new
#  Out of Memory Error (arena.cpp:168), pid=4242, tid=4250
# JRE version: OpenJDK Runtime Environment (21.0.5+11) (build 21.0.5+11-LTS)

Time: Fri Jan 15 08:20:00 2027 UTC elapsed time: 1700.000000 seconds (0d 0h 28m 20s)
Heap address: 0x00000000f0000000, size: 256 MB, Compressed Oops mode: 32-bit
Heap:
 garbage-first heap   total 262144K, used 26029K [0x00000000f0000000, 0x0000000100000000)
 Metaspace       used 3577K, committed 4864K, reserved 1056768K
GC Heap History (2 events):
Event: 1600.737 GC heap after
{Heap after GC invocations=4 (full 1):
 garbage-first heap   total 262144K, used 23040K [0x00000000f0000000, 0x0000000100000000)
}
Resident Set Size: 934800K (peak: 934800K) (anon: 915080K, file: 19720K, shmem: 0K)
END.
"""


def saved(**files):
    folder = scratch()
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def analyzed(**files):
    return heapsift_json("analyze", saved(**files))
