// A dump, as its index presents it. An open heap never changes, so threads may share it. Everything here is
// answered from the index alone; what reads the dump, allocates or scans takes a query (query.h).
//
// A damaged index never gives a number out of range, only a wrong one, and it marks its store: ask
// query_check() before showing an answer. The heap may be read only while a query is open on it.
#pragma once

#include "analyzer/heap/cache.h"
#include "analyzer/knowledge/binding.h"
#include "analyzer/store/column.h"
#include "analyzer/store/provenance.h"
#include "analyzer/store/stacks.h"
#include "analyzer/store/summary.h"
#include "base/map.h"
#include "hprof/file.h"

typedef ARRAY(ObjectIndex) Objects;

typedef struct {
    Store *store;
    Summary summary;
    Classes classes;
    uint32_t object_count;
    ClassIndex class_class; // java.lang.Class
    Column columns[COLUMN_COUNT];
    unsigned threads; // that one query may use
    Arena arena;      // only for opening

    const Knowledge *knowledge;
    Knowledge *own_knowledge; // the same, if the heap is to release it
    Binding binding;
    Provenance provenance;
    Map origins; // of packages

    // The dump is opened when a value is first asked for. The path is NULL if the index stands in for it.
    const char *dump_path;
    HprofAccess dump_access;

    HeapCache *cache; // what is made on first use
} Heap;

// Takes over the store, also on failure, when it returns NULL.
Heap *heap_open(Store *store, Knowledge *knowledge, unsigned threads, Error *error);
// Accepts NULL.
void heap_close(Heap *heap);
// Whether the index, or the seek table of a packed dump, was found to be damaged. No query can be trusted
// then.
bool heap_needs_rebuild(const Heap *heap);

static inline uint64_t heap_get(const Heap *heap, ColumnId column, uint64_t position) {
    return column_get(&heap->columns[column], position);
}

// For the columns that name an object.
static inline ObjectIndex heap_get_object(const Heap *heap, ColumnId column, uint64_t position) {
    uint64_t object = heap_get(heap, column, position);
    if (column == COLUMN_NEAREST) object ^= heap_get(heap, COLUMN_HOLDER, position);
    return object < heap->object_count ? (ObjectIndex)object : 0;
}

// The holder, the nearest or the dominator, or NO_OBJECT at the top.
static inline ObjectIndex heap_above(const Heap *heap, ColumnId column, ObjectIndex object) {
    ObjectIndex above = heap_get_object(heap, column, object);
    return above == object ? NO_OBJECT : above;
}

static inline ClassIndex heap_class_index(const Heap *heap, ObjectIndex object) {
    uint64_t index = heap_get(heap, COLUMN_CLASS, object);
    return index < heap->classes.count ? (ClassIndex)index : 0;
}

static inline const Class *heap_class(const Heap *heap, ObjectIndex object) {
    return &heap->classes.items[heap_class_index(heap, object)];
}

// Whether it is a class object, whose number is then its ClassIndex.
static inline bool heap_is_class(const Heap *heap, ObjectIndex object) {
    return object < heap->classes.count;
}

static inline Reachability heap_reachability(const Heap *heap, ObjectIndex object) {
    uint64_t level = heap_get(heap, COLUMN_REACHABILITY, object);
    return level < REACH_COUNT ? (Reachability)level : REACH_NONE;
}

// Positions in COLUMN_TARGET and COLUMN_SLOT.
typedef struct {
    uint64_t first, end;
} Edges;

static inline Edges heap_edges(const Heap *heap, ObjectIndex object) {
    uint64_t end = heap_get(heap, COLUMN_FIRST_EDGE, (uint64_t)object + 1),
             first = heap_get(heap, COLUMN_FIRST_EDGE, object);
    return first <= end && end <= heap->columns[COLUMN_TARGET].count ? (Edges){first, end} : (Edges){0};
}

static inline ObjectIndex heap_target(const Heap *heap, uint64_t edge) {
    return heap_get_object(heap, COLUMN_TARGET, edge);
}

static inline Slot heap_slot(const Heap *heap, uint64_t edge) {
    return (Slot)heap_get(heap, COLUMN_SLOT, edge);
}

// NO_OBJECT if nothing starts at that address.
ObjectIndex heap_find(const Heap *heap, HprofId address);
// The object with the Nth lowest address, of those from `first_dumped_object` on.
ObjectIndex heap_object_of_rank(const Heap *heap, uint64_t rank);
ObjectIndex heap_edge_source(const Heap *heap, uint64_t edge);
// The slot of the strongest edge between the two, fields before locals.
Slot heap_slot_between(const Heap *heap, ObjectIndex source, ObjectIndex target);
// The slot through which its holder holds it; SLOT_FIRST for any element of an array.
Slot heap_holder_slot(const Heap *heap, ObjectIndex object);

typedef struct {
    const Field *field; // NULL if the slot is no field
    ClassIndex declarer;
} DeclaredField;

// The instance field, or for a class object the static field, that a slot of the object stands for.
DeclaredField heap_slot_field(const Heap *heap, ObjectIndex object, Slot slot);

// Whether the object is an instance of a class in the set. NO_OBJECT is not.
bool heap_is(const Heap *heap, ObjectIndex object, ClassSet set);
// The field of the set that an instance has, or the static one that a class object has. NULL if it has none,
// and for NO_OBJECT.
const FieldHandle *heap_field(const Heap *heap, ObjectIndex object, FieldSet set);
// What that field points to. NO_OBJECT for null, for no field and for NO_OBJECT itself, so calls can be
// nested.
ObjectIndex heap_reference(const Heap *heap, ObjectIndex object, FieldSet set);
// The same for a field that the object is known to have, or NULL.
ObjectIndex heap_follow(const Heap *heap, ObjectIndex object, const FieldHandle *field);
// The same for a static field, of the first class that declares one of the set.
ObjectIndex heap_static_reference(const Heap *heap, FieldSet set);

// Whose code a class is. It takes a class's name, or a member's that starts with it.
Origin heap_origin(const Heap *heap, const char *name);
// Sets the packages of the heap's provenance, for an index that does not have them. Only while it is opened.
void heap_set_packages(Heap *heap, const PackageOrigin *packages, size_t count);

// The part of a class's name that is the same from run to run.
static inline const char *heap_stable_name(const Heap *heap, const char *class_name, Arena *arena) {
    return knowledge_stable_name(heap->knowledge, class_name, arena);
}

// "system class", "thread", "JNI global" and so on, or NULL if it is no root.
const char *heap_root_kind(const Heap *heap, ObjectIndex object);
