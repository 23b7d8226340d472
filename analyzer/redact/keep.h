// Which values survive redaction. The packs say which numbers are structure; whatever is not named here is
// blanked. docs/redact.md lists the same.
#pragma once

#include "analyzer/heap/query.h"

typedef struct {
    Query *query;
    Map texts;      // by the address of an array: the bytes of it that are kept
    Map numbers;    // the addresses of the boxes and atomics that a kept field holds
    Map neighbours; // the addresses of the objects in and around suspects
    Map equal_keys; // the addresses of the nodes of maps whose keys nearly all have the same contents
    Map cited;      // keys of the names of the fields that the verdict cites
    Arena arena;
} Keep;

Keep keep_decide(Query *query);
void keep_destroy(Keep *keep);

typedef enum {
    KEEP_NOWHERE,
    KEEP_EVERYWHERE,
    KEEP_NEAR_SUSPECTS, // in statics, and in the neighbours
} KeepScope;

// For a reference, this is about the number in the box that it may point to.
KeepScope keep_field(Keep *keep, ClassIndex declarer, const Field *field, bool is_static);

typedef struct {
    uint32_t first, end;
} KeptBytes;

// What is kept of a primitive array's contents. It is empty for nearly all.
KeptBytes keep_bytes(const Keep *keep, HprofId array);
