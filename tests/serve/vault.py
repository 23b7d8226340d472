"""A handmade dump with long lists and planted secrets."""

import functools

from support import handmade, scratch

SECRET, NUMBER = "hunter2-Zq9xW", 0x5EC2E7C0DE5EC2E7
SECRETS = [SECRET, SECRET.encode().hex(), SECRET.encode().hex().upper(), str(NUMBER)]
HOSTILE = "<img src=x onerror=alert(1)>"
# Enough for pages that the server takes from a kept list, and for several chunks of a column.
ENTRIES = 6000
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n CROSS JOIN objects"


def padding(number):
    return 8 * (number * 7 % 5)


@functools.lru_cache(maxsize=None)
def contents():
    """The dump's bytes, and the addresses of its parts."""
    dump = handmade.shop()
    dump.define("vault/Account", "name bank pin:J")

    def text(words):
        return dump.new("java/lang/String", value=dump.byte_array(words.encode()))

    bank = dump.new("java/lang/Object")
    names = [text(f"Client {number}." + " " * padding(number)) for number in range(ENTRIES)]
    accounts = [dump.new("vault/Account", name=name, bank=bank) for name in names]
    table = dump.array(*(dump.new("java/util/HashMap$Node", key=dump.new("java/lang/Long", value=number), value=account)
                         for number, account in enumerate(accounts)))
    secret_node = dump.new("java/util/HashMap$Node", key=text(SECRET), value=dump.new("java/lang/Long", value=NUMBER))
    parts = {"byId": dump.new("java/util/HashMap", table=table, size=ENTRIES), "bank": bank,
             "keys": dump.new("java/util/HashMap", table=dump.array(secret_node), size=1),
             "owner": dump.new("vault/Account", name=text(SECRET), pin=NUMBER), "word": text(SECRET),
             "bytes": dump.byte_array(SECRET.encode() + bytes(range(100))), "hostile": text(HOSTILE),
             "essay": text("a" * 70000 + " needle " + "b" * 70000)}
    dump.define("vault/Vault", statics={**parts, "master:J": NUMBER})
    dump.root(5, dump.class_id("vault/Vault"))
    addresses = {name: hex(address) for name, address in {**parts, "table": table}.items()}
    return dump.whole(), {**addresses, "accounts": [*map(hex, accounts)], "names": [*map(hex, names)]}


def at(part):
    return contents()[1][part]


def write():
    path = scratch() / "vault.hprof"
    path.write_bytes(contents()[0])
    return path


@functools.lru_cache(maxsize=None)
def dump():
    return write()
