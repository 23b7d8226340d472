// Which values survive redaction. Whatever is not named here is blanked; docs/redact.md lists the same.
#pragma once

#include "analyzer/heap/heap.h"

typedef struct {
    Heap *heap;
    Map arrays;     // the addresses of those whose contents are kept
    Map neighbours; // the addresses of the objects in and around suspects
    Map cited;      // keys of the names of the fields that the verdict cites
    Arena arena;
} Keep;

Keep keep_decide(Heap *heap);
void keep_destroy(Keep *keep);

typedef enum {
    KEEP_NOWHERE,
    KEEP_EVERYWHERE,
    KEEP_NEAR_SUSPECTS, // in statics, and in the neighbours
} KeepScope;

KeepScope keep_field(Keep *keep, ClassIndex declarer, const Field *field, bool is_static);
// Whether its instances wrap a number or a flag, which is then kept if the field that holds them is.
bool keep_is_wrapper(const Class *klass);
bool keep_wrapper(Keep *keep, HprofId address);
