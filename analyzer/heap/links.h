// One step of a chain, in the terms of source code.
#pragma once

#include "analyzer/heap/collections.h"

// Indexes store these numbers.
typedef enum {
    LINK_ROOT,       // the name is its kind
    LINK_CLASS_ROOT, // the name is the class
    LINK_THREAD,
    LINK_STATIC,       // the name is the field, with its class
    LINK_FIELD,        // likewise
    LINK_LOCAL,        // the name is the telling frame's method, with its class
    LINK_THREAD_LOCAL, // the name is the field that holds the ThreadLocal, or else Thread.threadLocals
    LINK_KEY,
    LINK_VALUE,
    LINK_ELEMENT,
    LINK_REFERENT, // the name is its strength
    LINK_IMPLICIT, // between an object, its class and its loader; the name says which
    LINK_KIND_COUNT
} LinkKind;

typedef struct {
    LinkKind kind;
    const char *name; // the same from run to run; empty if there is none
} Link;

Link link_of_root(Heap *heap, ObjectIndex root, Arena *arena);
// `role` is what collection_role() says of the edge, and `container` the collection that the source is or is
// in.
Link link_of_edge(Heap *heap, ObjectIndex source, Slot slot, ObjectIndex target, Role role,
                  ObjectIndex container, Arena *arena);
// For people: "static OrderService.byId", "local in Ledger.sort", "value".
const char *link_text(Link link, Arena *arena);

// Whether it is a field or a method of a source file, and not one that the compiler or the VM made up.
bool link_is_in_source(Link link);

// The position of the link that a developer should open, among those from a root down, or -1 if none has a
// name: the last field or frame of the application, or else of a library, or else of the platform.
int link_find_owner(const Heap *heap, const Link *links, size_t count);
