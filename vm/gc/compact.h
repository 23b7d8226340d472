// Mark-compact: a full collection that slides the live objects together and keeps their order.
#pragma once

#include "vm/gc/collector.h"
#include "vm/gc/space.h"

typedef struct {
    Space *space;
    bool pinned; // It holds one huge object, which stays, and takes no others.
    size_t live; // The outcome: how much of what was in it lives.
} CompactedSpace;

// Objects move toward the first space, and fill each up to its limit. Tops are updated; the cards of old
// spaces are left to the caller. Between them, the spaces must hold every object.
void compact_heap(CompactedSpace *spaces, size_t count, Collection *collection, bool clear_soft);
