#include "analyzer/growth/owner_sizes.h"

#include "analyzer/growth/holder_tree.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "base/bits.h"
#include "base/pages.h"
#include "base/progress.h"

#include <string.h>

#define NO_OWNER UINT32_MAX

typedef struct {
    ObjectIndex source, target;
} Reference;

typedef struct {
    Link link;
    bool is_wanted;
    ARRAY(Reference) references;
} Owner;

// The owner of each slot from SLOT_FIRST on.
typedef struct {
    uint32_t *owners;
    uint32_t count;
} Slots;

typedef struct {
    Slots fields, statics;
    bool is_container; // an array, a collection or a part of one
    bool is_data;      // that, or a string
    bool is_thread_local_entry;
} ClassFacts;

typedef struct {
    ObjectIndex value;
    uint64_t next; // of the same ThreadLocal, or MAP_MISSING
} ThreadLocalValue;

struct OwnerSizes {
    Heap *heap;
    ARRAY(Owner) all;
    Map by_name;
    ClassFacts *classes;
    uint32_t *local_owners; // by position among the stacks' locals
    Arena arena;

    // Made by the first measurement.
    HolderTree tree;
    uint64_t *sharers; // the places of the objects that hold more than is charged to them
    ARRAY(ThreadLocalValue) thread_local_values;
    Map first_thread_local_value;

    // Of one measurement, and clear between two.
    uint64_t *counted;       // places
    uint64_t *above_sources; // objects
    Objects entered, waiting;
};

static uint32_t add_owner(OwnerSizes *owners, LinkKind kind, const char *name) {
    uint64_t owner = map_put_first(&owners->by_name, map_text_key(name), owners->all.count);
    if (owner == owners->all.count) ARRAY_PUSH(&owners->all, (Owner){.link = {kind, name}});
    return (uint32_t)owner;
}

static Slots list_fields(OwnerSizes *owners, ClassIndex index, LinkKind kind) {
    const Class *klass = &owners->heap->classes.items[index];
    Fields fields = kind == LINK_STATIC ? klass->statics : klass->fields;
    const char *class_name = name_stable(klass->name, &owners->arena);
    bool is_inside =
        kind == LINK_FIELD && owners->classes[index].is_data && name_origin(klass->name) == ORIGIN_PLATFORM;
    Slots slots = {arena_new(&owners->arena, fields.count, sizeof *slots.owners), 0};
    for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
        if (field->type != HPROF_OBJECT) continue;
        slots.owners[slots.count++] =
            is_inside || field->name[0] == '<'
                ? NO_OWNER
                : add_owner(owners, kind, arena_format(&owners->arena, "%s.%s", class_name, field->name));
    }
    return slots;
}

static void list_methods(OwnerSizes *owners) {
    const Stacks *stacks = threads_stacks(owners->heap);
    owners->local_owners = arena_new(&owners->arena, stacks->locals.count, sizeof *owners->local_owners);
    for (size_t i = 0; i < stacks->frames.count; i++)
        add_owner(owners, LINK_LOCAL, frame_method(&stacks->frames.items[i], &owners->arena));
    for (size_t i = 0; i < stacks->locals.count; i++) {
        const Local *local = &stacks->locals.items[i];
        const Frame *frame = threads_telling_frame(owners->heap, local->thread, local->depth);
        owners->local_owners[i] =
            frame ? add_owner(owners, LINK_LOCAL, frame_method(frame, &owners->arena)) : NO_OWNER;
    }
}

OwnerSizes *owner_sizes_open(Heap *heap) {
    OwnerSizes *owners = memory_new(1, sizeof *owners);
    owners->heap = heap;
    owners->classes = arena_new(&owners->arena, heap->classes.count, sizeof *owners->classes);
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        ClassFacts *facts = &owners->classes[i];
        facts->is_container = klass->element_type || collection_kind(heap, i) != COLLECTION_NONE;
        facts->is_data = facts->is_container || strcmp(klass->name, "java.lang.String") == 0;
        facts->is_thread_local_entry = strcmp(klass->name, "java.lang.ThreadLocal$ThreadLocalMap$Entry") == 0;
        facts->fields = list_fields(owners, i, LINK_FIELD);
        facts->statics = list_fields(owners, i, LINK_STATIC);
    }
    list_methods(owners);
    return owners;
}

void owner_sizes_close(OwnerSizes *owners) {
    if (!owners) return;
    for (size_t i = 0; i < owners->all.count; i++) free(owners->all.items[i].references.items);
    void *arrays[] = {owners->all.items, owners->thread_local_values.items, owners->entered.items,
                      owners->waiting.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    pages_free(owners->sharers);
    pages_free(owners->counted);
    pages_free(owners->above_sources);
    holder_tree_destroy(&owners->tree);
    map_destroy(&owners->by_name);
    map_destroy(&owners->first_thread_local_value);
    arena_destroy(&owners->arena);
    free(owners);
}

size_t owner_sizes_count(const OwnerSizes *owners) {
    return owners->all.count;
}

const char *owner_sizes_name(const OwnerSizes *owners, size_t owner) {
    return owners->all.items[owner].link.name;
}

void owner_sizes_want(OwnerSizes *owners, size_t owner) {
    owners->all.items[owner].is_wanted = true;
}

// ---- The pass over the heap.

static bool is_data(OwnerSizes *owners, ObjectIndex object) {
    return owners->classes[heap_class_index(owners->heap, object)].is_data;
}

// Whether the source holds the target though it is charged to another.
static bool is_shared(OwnerSizes *owners, ObjectIndex source, Slot slot, ObjectIndex target) {
    Heap *heap = owners->heap;
    const HolderTree *tree = &owners->tree;
    if (slot < SLOT_FIRST || heap_is_class(heap, target) || holder_tree_is_under(tree, target, source))
        return false;
    if (owners->classes[heap_class_index(heap, source)].is_container &&
        collection_role(heap, source, true, slot, target) != ROLE_PLAIN)
        return true;
    if (holder_tree_is_under(tree, source, target)) return false;
    return is_data(owners, target) ||
           (tree->parents[target] != target && heap_get(heap, COLUMN_HOLDER_LABEL, target) == SLOT_LOCAL);
}

static uint32_t owner_of_slot(const OwnerSizes *owners, ObjectIndex source, ClassIndex klass, Slot slot) {
    const Heap *heap = owners->heap;
    uint32_t place = slot - SLOT_FIRST;
    if (heap_is_class(heap, source)) {
        Slots statics = owners->classes[source].statics;
        return place < statics.count ? statics.owners[place] : NO_OWNER;
    }
    for (; klass != NO_CLASS; klass = heap->classes.items[klass].super) {
        Slots fields = owners->classes[klass].fields;
        if (place < fields.count) return fields.owners[place];
        place -= fields.count;
    }
    return NO_OWNER;
}

static void note_reference(OwnerSizes *owners, uint32_t owner, ObjectIndex source, ObjectIndex target) {
    if (owner != NO_OWNER && owners->all.items[owner].is_wanted)
        ARRAY_PUSH(&owners->all.items[owner].references, (Reference){source, target});
}

static void note_thread_local(OwnerSizes *owners, ObjectIndex entry) {
    ObjectIndex key = heap_reference(owners->heap, entry, "referent"),
                value = heap_reference(owners->heap, entry, "value");
    if (key == NO_OBJECT || value == NO_OBJECT) return;
    ARRAY_PUSH(&owners->thread_local_values,
               (ThreadLocalValue){value, map_get(&owners->first_thread_local_value, key)});
    map_put(&owners->first_thread_local_value, key, owners->thread_local_values.count - 1);
    bits_add(owners->sharers, owners->tree.places[key]);
}

static void survey_object(OwnerSizes *owners, ObjectIndex source) {
    Heap *heap = owners->heap;
    Edges edges = heap_edges(heap, source);
    if (edges.first == edges.end || heap_reachability(heap, source) == REACH_NONE) return;
    ClassIndex klass = heap_class_index(heap, source);
    if (owners->classes[klass].is_thread_local_entry) note_thread_local(owners, source);
    bool is_sharer = false, is_array = heap->classes.items[klass].element_type;
    for (uint64_t edge = edges.first; edge < edges.end && !(is_array && is_sharer); edge++) {
        Slot slot = heap_slot(heap, edge);
        ObjectIndex target = heap_target(heap, edge);
        if (!is_array && slot >= SLOT_FIRST)
            note_reference(owners, owner_of_slot(owners, source, klass, slot), source, target);
        is_sharer = is_sharer || is_shared(owners, source, slot, target);
    }
    if (is_sharer) bits_add(owners->sharers, owners->tree.places[source]);
}

static void survey(OwnerSizes *owners) {
    enum { STRIDE = 1 << 16 };
    Heap *heap = owners->heap;
    progress_begin("Measuring owners", heap->object_count);
    owners->tree = holder_tree_build(heap);
    owners->sharers = pages_new(bits_words(heap->object_count), sizeof(uint64_t));
    owners->counted = pages_new(bits_words(heap->object_count), sizeof(uint64_t));
    owners->above_sources = pages_new(bits_words(heap->object_count), sizeof(uint64_t));
    for (ObjectIndex object = 0; object < heap->object_count; object++) {
        survey_object(owners, object);
        if (object % STRIDE == STRIDE - 1) progress_advance(STRIDE);
    }
    const Stacks *stacks = threads_stacks(heap);
    for (size_t i = 0; i < stacks->locals.count; i++) {
        const Local *local = &stacks->locals.items[i];
        ObjectIndex thread = stacks->threads.items[local->thread].object;
        if (thread != NO_OBJECT) note_reference(owners, owners->local_owners[i], thread, local->object);
    }
}

// ---- One measurement.

// The first number from `at` on that is in the set, or `end` if none comes before that.
static uint32_t next_in(const uint64_t *bits, uint64_t at, uint32_t end) {
    for (; at < end; at = (at | 63) + 1) {
        uint64_t rest = bits[at / 64] >> at % 64;
        if (rest) return (uint32_t)MIN(at + (uint64_t)__builtin_ctzll(rest), end);
    }
    return end;
}

static void add_range(uint64_t *bits, uint64_t at, uint32_t end) {
    for (; at < end; at = (at | 63) + 1)
        bits[at / 64] |= (end - at < 64 ? ((uint64_t)1 << (end - at)) - 1 : UINT64_MAX) << at % 64;
}

static bool is_counted(const OwnerSizes *owners, ObjectIndex object) {
    return bits_has(owners->counted, owners->tree.places[object]);
}

static void follow_shared(OwnerSizes *owners, ObjectIndex source) {
    Heap *heap = owners->heap;
    Edges edges = heap_edges(heap, source);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        ObjectIndex target = heap_target(heap, edge);
        if (!is_counted(owners, target) && !bits_has(owners->above_sources, target) &&
            is_shared(owners, source, heap_slot(heap, edge), target))
            ARRAY_PUSH(&owners->waiting, target);
    }
    for (uint64_t at = map_get(&owners->first_thread_local_value, source); at != MAP_MISSING;
         at = owners->thread_local_values.items[at].next)
        ARRAY_PUSH(&owners->waiting, owners->thread_local_values.items[at].value);
}

// Counts what is under the object, and returns the bytes that had not been counted.
static uint64_t enter(OwnerSizes *owners, ObjectIndex object) {
    if (is_counted(owners, object)) return 0;
    const HolderTree *tree = &owners->tree;
    uint64_t bytes = tree->bytes[object];
    ARRAY_PUSH(&owners->entered, object);
    for (uint32_t at = tree->places[object], end = at + tree->counts[object]; at < end;) {
        uint32_t stop = next_in(owners->counted, at, end);
        add_range(owners->counted, at, stop);
        for (; (at = next_in(owners->sharers, at, stop)) < stop; at++)
            follow_shared(owners, tree->objects[at]);
        if (stop == end) break;
        // What was counted before is always all that is under one object.
        bytes -= tree->bytes[tree->objects[stop]];
        at = stop + tree->counts[tree->objects[stop]];
    }
    return bytes;
}

static void set_above_sources(OwnerSizes *owners, const Owner *owner, bool is_set) {
    for (size_t i = 0; i < owner->references.count; i++)
        for (ObjectIndex at = owner->references.items[i].source;
             bits_has(owners->above_sources, at) != is_set; at = owners->tree.parents[at])
            owners->above_sources[at / 64] ^= (uint64_t)1 << at % 64;
}

// Whatever is counted lies in the runs of words that start at the entered objects.
static void clear_counted(OwnerSizes *owners) {
    for (; owners->entered.count > 0; owners->entered.count--)
        for (uint64_t word = owners->tree.places[owners->entered.items[owners->entered.count - 1]] / 64;
             word < bits_words(owners->heap->object_count) && owners->counted[word]; word++)
            owners->counted[word] = 0;
}

static void count_owner(OwnerSizes *owners, const Owner *owner, OwnerSize *size) {
    const HolderTree *tree = &owners->tree;
    set_above_sources(owners, owner, true);
    for (size_t i = 0; i < owner->references.count; i++) {
        Reference reference = owner->references.items[i];
        if (holder_tree_is_under(tree, reference.source, reference.target) &&
            !is_data(owners, reference.target))
            continue;
        if (size->target == NO_OBJECT || tree->bytes[reference.target] > tree->bytes[size->target])
            *size =
                (OwnerSize){size->bytes, size->references, reference.source, reference.target, owner->link};
        size->references++;
        size->bytes += enter(owners, reference.target);
    }
    while (owners->waiting.count > 0)
        size->bytes += enter(owners, owners->waiting.items[--owners->waiting.count]);
    set_above_sources(owners, owner, false);
}

OwnerSize owner_sizes_measure(OwnerSizes *owners, const size_t *chosen, size_t count) {
    if (!owners->sharers) survey(owners);
    OwnerSize size = {.source = NO_OBJECT, .target = NO_OBJECT};
    for (size_t i = 0; i < count; i++) count_owner(owners, &owners->all.items[chosen[i]], &size);
    clear_counted(owners);
    return size;
}
