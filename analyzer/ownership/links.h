// One step of a chain, in the terms of source code.
#pragma once

#include "analyzer/heap/collections.h"

// Indexes store these numbers.
typedef enum {
    LINK_ROOT,       // the name is its kind
    LINK_CLASS_ROOT, // the name is the class
    LINK_THREAD,
    LINK_STATIC,       // the name is the field, with its class, or a Clojure Var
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

// "com.acme.OrderService.byId"
const char *link_field_name(const Heap *heap, DeclaredField field, Arena *arena);
Link link_of_root(const Heap *heap, ObjectIndex root, Arena *arena);
// `role` is what collection_role() says of the edge, and `container` the collection that the source is or is
// in.
Link link_of_edge(Query *query, ObjectIndex source, Slot slot, ObjectIndex target, Role role,
                  ObjectIndex container, Arena *arena);
// The ClassValue for which the object holds a value, or NO_OBJECT if it is no such entry.
ObjectIndex link_class_value(const Heap *heap, ObjectIndex entry);
// For people: "static OrderService.byId", "local in Ledger.sort", "value".
const char *link_text(Link link, Arena *arena);

// Whether it is a field or a method of a source file, and not one that the compiler or the VM made up.
bool link_is_in_source(Link link);
// Whether it is a soft, weak or phantom reference.
bool link_is_clearable(Link link);

static inline bool link_is_field(Link link) {
    return link.kind == LINK_STATIC || link.kind == LINK_FIELD;
}

static inline bool link_is_member(Link link) {
    return link.kind == LINK_KEY || link.kind == LINK_VALUE || link.kind == LINK_ELEMENT;
}
