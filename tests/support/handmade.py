"""Small dumps written byte by byte, for the dialects and the damage that no JVM at hand gives."""

import struct

from support import scratch

# A field is written "name" for a reference and "name:I" for a primitive.
TYPES = dict(L=2, Z=4, C=5, F=6, D=7, B=8, S=9, I=10, J=11)
FORMATS = dict(Z="B", C="H", F="f", D="d", B="b", S="h", I="i", J="q")


def record(tag, body=b"", length=None):
    return struct.pack(">BII", tag, 0, len(body) if length is None else length) + body


def saved(contents, name="app.hprof"):
    path = scratch() / name
    path.write_bytes(contents)
    return path


def field(text):
    name, _, kind = text.partition(":")
    return name, kind or "L"


class Dump:
    def __init__(self, id_bytes=8, version=2):
        self.id_bytes, self.version = id_bytes, version
        self.records, self.items = [], []
        self.symbols, self.classes, self.fields = {}, {}, {}
        self.last_id = 0x1000
        self.define("java/lang/Object", super=None)

    def new_id(self):
        self.last_id += 0x48
        return self.last_id

    def ids(self, *values):
        return b"".join(value.to_bytes(self.id_bytes, "big") for value in values)

    def value(self, kind, value):
        return self.ids(value) if kind == "L" else struct.pack(">" + FORMATS[kind], value)

    def symbol(self, text):
        text = text if isinstance(text, bytes) else text.encode()
        if text not in self.symbols:
            self.symbols[text] = len(self.symbols) + 1
            self.records.append(record(1, self.ids(self.symbols[text]) + text))
        return self.symbols[text]

    def class_id(self, name):
        if name not in self.classes:
            self.classes[name] = self.new_id()
            body = struct.pack(">I", len(self.classes)) + self.ids(self.classes[name]) + bytes(4)
            self.records.append(record(2, body + self.ids(self.symbol(name))))
        return self.classes[name]

    def define(self, name, fields="", super="java/lang/Object", statics=None, loader=0, size=0):
        own = [field(text) for text in fields.split()]
        self.fields[name] = own + self.fields.get(super, [])
        item = b"\x20" + self.ids(self.class_id(name)) + bytes(4)
        item += self.ids(self.class_id(super) if super else 0, loader, 0, 0, 0, 0)
        item += struct.pack(">IHH", size, 0, len(statics or {}))
        for text, value in (statics or {}).items():
            static, kind = field(text)
            item += self.ids(self.symbol(static)) + bytes([TYPES[kind]]) + self.value(kind, value)
        item += struct.pack(">H", len(own))
        self.items.append(item + b"".join(self.ids(self.symbol(each)) + bytes([TYPES[kind]]) for each, kind in own))

    def new(self, klass, at=None, **values):
        address = at or self.new_id()
        body = b"".join(self.value(kind, values.get(name, 0)) for name, kind in self.fields[klass])
        self.items.append(b"\x21" + self.ids(address) + bytes(4) + self.ids(self.class_id(klass)) +
                          struct.pack(">I", len(body)) + body)
        return address

    def array(self, *elements):
        contents = self.ids(self.class_id("[Ljava/lang/Object;"), *elements)
        self.items.append(b"\x22" + self.ids(self.new_id()) + struct.pack(">II", 0, len(elements)) + contents)
        return self.last_id

    def byte_array(self, contents):
        self.items.append(b"\x23" + self.ids(self.new_id()) + struct.pack(">IIB", 0, len(contents), 8) + contents)
        return self.last_id

    def root(self, tag, address, *words):
        self.items.append(bytes([tag]) + self.ids(address) + struct.pack(f">{len(words)}i", *words))

    def trace(self, serial, *frames):
        """Each frame is a class and a method."""
        ids = [self.new_id() for _ in frames]
        for frame, (klass, method) in zip(ids, frames):
            self.class_id(klass)
            names = self.ids(frame, self.symbol(method), 0, self.symbol("Source.java"))
            self.records.append(record(4, names + struct.pack(">Ii", list(self.classes).index(klass) + 1, 7)))
        self.records.append(record(5, struct.pack(">III", serial, serial, len(ids)) + self.ids(*ids)))

    def head(self):
        """All that comes before the heap data."""
        return b"JAVA PROFILE 1.0.%d\0" % self.version + struct.pack(">IQ", self.id_bytes, 0) + b"".join(self.records)

    def whole(self):
        if self.version == 1:
            return self.head() + record(0x0C, b"".join(self.items))
        segments = [record(0x1C, b"".join(self.items[at:at + 25])) for at in range(0, len(self.items), 25)]
        return self.head() + b"".join(segments) + record(0x2C)


def shop(id_bytes=8, version=2):
    """A few kilobytes with some of all that the commands know: collections, threads, references, loaders."""
    dump = Dump(id_bytes, version)
    for name, fields, *above in [
        ("lang/Class", "classData classLoader"), ("lang/String", "value coder:B"), ("lang/Long", "value:J"),
        ("lang/ClassLoader", "parent parallelLockMap"), ("lang/ThreadLocal", ""),
        ("lang/Thread", "name threadLocals daemon:Z threadStatus:I"), ("lang/ref/Reference", "referent next"),
        ("lang/ref/WeakReference", "", "lang/ref/Reference"), ("lang/ref/FinalReference", "", "lang/ref/Reference"),
        ("lang/ThreadLocal$ThreadLocalMap", "table size:I"),
        ("lang/ThreadLocal$ThreadLocalMap$Entry", "value", "lang/ref/WeakReference"),
        ("util/HashMap", "table size:I"), ("util/HashMap$Node", "key value next"), ("util/HashSet", "map"),
        ("util/ArrayList", "elementData size:I"), ("util/ArrayDeque", "elements head:I tail:I"),
        ("util/LinkedList", "first last size:I"), ("util/LinkedList$Node", "item next prev"),
        ("nio/DirectByteBuffer", "cleaner capacity:I"),
    ]:
        dump.define("java/" + name, fields, "java/" + (above or ["lang/Object"])[0])
    dump.define("[Ljava/lang/Object;")
    loader = dump.new("java/lang/ClassLoader")
    dump.define("shop/Order", "name next total:D", loader=loader)

    def text(words):
        return dump.new("java/lang/String", value=dump.byte_array(words))

    def order(**values):
        return dump.new("shop/Order", name=text(b"order"), **values)

    entry = chain = 0
    for number in range(6):
        chain = order(next=chain)
        entry = dump.new("java/util/HashMap$Node", key=dump.new("java/lang/Long", value=number), value=order(), next=entry)
    by_id = dump.new("java/util/HashMap", table=dump.array(0, entry), size=6)
    first = dump.new_id()
    last = dump.new("java/util/LinkedList$Node", item=order(), prev=first)
    dump.new("java/util/LinkedList$Node", at=first, item=dump.new("java/util/HashSet", map=by_id), next=last)
    buffer = dump.new("java/nio/DirectByteBuffer", cleaner=dump.new("java/lang/ref/WeakReference"), capacity=1 << 24)
    queue = dump.new("java/util/ArrayDeque", elements=dump.array(buffer, 0, dump.byte_array(bytes(300))), head=2, tail=1)
    current = dump.new("java/lang/ThreadLocal")
    dump.define("shop/Shop", statics={
        "byId": by_id, "current": current, "count:I": 6,
        "recent": dump.new("java/util/LinkedList", first=first, last=last, size=2),
        "pending": dump.new("java/util/ArrayList", elementData=dump.array(
            queue, dump.new("java/lang/ref/FinalReference", referent=order()), 0), size=2)})
    slot = dump.new("java/lang/ThreadLocal$ThreadLocalMap$Entry", referent=current, value=order())
    locals_map = dump.new("java/lang/ThreadLocal$ThreadLocalMap", table=dump.array(slot), size=1)
    order()
    dump.trace(1, ("java/lang/OutOfMemoryError", "<init>"), ("java/util/HashMap", "put"), ("shop/Shop", "main"))
    dump.root(8, dump.new("java/lang/Thread", name=text(b"main"), threadLocals=locals_map, threadStatus=5), 1, 1)
    dump.root(3, by_id, 1, 1)
    dump.root(3, chain, 1, 2)
    dump.root(5, dump.class_id("shop/Shop"))
    dump.root(7, dump.byte_array(b"lock"))
    return dump
