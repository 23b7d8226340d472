#include "analyzer/heap/heap.h"

#include "analyzer/knowledge/load.h"
#include "analyzer/store/model.h"
#include "hprof/unpacker.h"

#include <string.h>

static void check_counts(Heap *heap) {
    uint64_t count = heap->columns[COLUMN_ADDRESS].count;
    bool agree = count <= MOST_OBJECTS && heap->classes.count <= heap->summary.first_dumped_object &&
                 heap->summary.first_dumped_object <= count && heap->summary.model < HEAP_MODEL_COUNT &&
                 heap->class_class != NO_CLASS;
    for (ColumnId id = 0; id < COLUMN_TARGET; id++)
        agree &= heap->columns[id].count == count + (id == COLUMN_FIRST_EDGE);
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        agree &= heap->classes.items[i].loader == NO_OBJECT || heap->classes.items[i].loader < count;
    if (!agree) store_damaged(heap->store, "its parts disagree");
    heap->object_count = (uint32_t)count;
}

static void apply_packages(Heap *heap) {
    const Map *known = &heap->knowledge->origins;
    for (const MapEntry *entry = known->entries; entry < known->entries + known->capacity; entry++)
        if (entry->value_plus_one) map_put(&heap->origins, entry->key, entry->value_plus_one - 1);
    for (size_t i = 0; heap->knowledge->app_packages.count == 0 && i < heap->provenance.package_count; i++) {
        PackageOrigin package = heap->provenance.packages[i];
        Origin said;
        if (package.origin == ORIGIN_APPLICATION || !packages_find(known, package.name, &said))
            packages_add(&heap->origins, package.name, MIN(package.origin, ORIGIN_APPLICATION));
    }
}

void heap_set_packages(Heap *heap, const PackageOrigin *packages, size_t count) {
    PackageOrigin *copies = arena_new(&heap->arena, count, sizeof *copies);
    for (size_t i = 0; i < count; i++)
        copies[i] = (PackageOrigin){arena_text(&heap->arena, packages[i].name), packages[i].origin};
    heap->provenance.packages = copies;
    heap->provenance.package_count = count;
    apply_packages(heap);
}

Origin heap_origin(const Heap *heap, const char *name) {
    HprofType element_type = class_name_element_type(name);
    if (element_type && element_type != HPROF_OBJECT) return ORIGIN_PLATFORM;
    Origin origin = heap->knowledge->app_packages.count > 0 ? ORIGIN_LIBRARY : ORIGIN_APPLICATION;
    packages_find(&heap->origins, name, &origin);
    return origin;
}

Heap *heap_open(Store *store, Knowledge *knowledge, unsigned threads, Error *error) {
    Heap *heap = memory_new(1, sizeof *heap);
    heap->store = store;
    heap->threads = threads;
    summary_load(&heap->summary, store);
    heap->classes = classes_load(store, &heap->arena);
    heap->cache = cache_create(store, heap->classes.count);
    heap->class_class = classes_find(&heap->classes, "java.lang.Class");
    for (ColumnId id = 0; id < COLUMN_COUNT; id++) column_open(&heap->columns[id], store, id);
    check_counts(heap);
    heap->knowledge = knowledge;
    bool is_known = knowledge_add_libraries(knowledge, &heap->classes, error);
    heap->provenance = provenance_load(store, &heap->arena);
    apply_packages(heap);
    if (!store_is_damaged(store))
        heap->binding =
            binding_create(knowledge, &heap->classes, (unsigned)heap->summary.id_bytes, &heap->arena);
    if (is_known && store_check(store, error)) return heap;
    heap_close(heap);
    return NULL;
}

void heap_close(Heap *heap) {
    if (!heap) return;
    for (ColumnId id = 0; id < COLUMN_COUNT; id++) column_close(&heap->columns[id]);
    cache_destroy(heap->cache);
    free(heap->classes.items);
    map_destroy(&heap->origins);
    store_close(heap->store);
    knowledge_destroy(heap->own_knowledge);
    arena_destroy(&heap->arena);
    free(heap);
}

bool heap_needs_rebuild(const Heap *heap) {
    HeapCache *cache = heap->cache;
    pthread_mutex_lock(&cache->dump_lock);
    bool lost_seek_table = cache->dump && unpacker_gave_up(cache->dump->unpacker);
    pthread_mutex_unlock(&cache->dump_lock);
    return lost_seek_table || store_is_damaged(heap->store);
}

ObjectIndex heap_object_of_rank(const Heap *heap, uint64_t rank) {
    if (heap->columns[COLUMN_BY_ADDRESS].count == 0)
        return (ObjectIndex)(heap->summary.first_dumped_object + rank);
    return (ObjectIndex)(heap_get(heap, COLUMN_BY_ADDRESS, rank) + rank - heap->object_count);
}

static const Map *classes_by_address(const Heap *heap) {
    HeapCache *cache = heap->cache;
    if (cache_claim(cache, CACHE_CLASS_ADDRESSES)) {
        for (ObjectIndex i = 0; i < heap->summary.first_dumped_object; i++)
            map_put_first(&cache->classes_by_address, heap_get(heap, COLUMN_ADDRESS, i), i);
        cache_publish(cache, CACHE_CLASS_ADDRESSES);
    }
    return &cache->classes_by_address;
}

ObjectIndex heap_find(const Heap *heap, HprofId address) {
    uint64_t low = 0, high = heap->columns[COLUMN_BY_ADDRESS].count;
    if (high == 0) high = heap->object_count - heap->summary.first_dumped_object;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        ObjectIndex object = heap_object_of_rank(heap, middle);
        HprofId found = heap_get(heap, COLUMN_ADDRESS, object);
        if (found == address && object < heap->object_count) return object;
        if (found < address)
            low = middle + 1;
        else
            high = middle;
    }
    return (ObjectIndex)map_get(classes_by_address(heap), address);
}

ObjectIndex heap_edge_source(const Heap *heap, uint64_t edge) {
    const Column *firsts = &heap->columns[COLUMN_FIRST_EDGE];
    // The last object whose edges start at or before this one. The chunks' ranges narrow it down unread.
    uint64_t low = 0, high = heap->object_count;
    while (high - low > 1) {
        uint64_t middle = (low + high) / 2;
        const ChunkEntry *entry = &firsts->entries[middle / CHUNK_VALUES];
        bool is_before = entry->highest <= edge ||
                         (entry->lowest <= edge && heap_get(heap, COLUMN_FIRST_EDGE, middle) <= edge);
        *(is_before ? &low : &high) = middle;
    }
    return (ObjectIndex)low;
}

Slot heap_slot_between(const Heap *heap, ObjectIndex source, ObjectIndex target) {
    Slot weak = SLOT_INTERNAL;
    Edges edges = heap_edges(heap, source);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        if (heap_target(heap, edge) != target) continue;
        Slot slot = heap_slot(heap, edge);
        if (slot > REACH_PHANTOM) return slot;
        weak = MIN(weak, slot);
    }
    return weak;
}

Slot heap_holder_slot(const Heap *heap, ObjectIndex object) {
    Label label = (Label)heap_get(heap, COLUMN_HOLDER_LABEL, object);
    return label < LABEL_FAR ? label
                             : heap_slot_between(heap, heap_get_object(heap, COLUMN_HOLDER, object), object);
}

// Steps through an instance's reference fields, or a class object's static ones, in the order of their slots.
typedef struct {
    const Classes *classes;
    bool is_static;
    ClassIndex declarer;
    uint32_t next;
} ReferenceFields;

static ReferenceFields reference_fields(const Heap *heap, ObjectIndex object) {
    bool is_static = heap_is_class(heap, object);
    return (ReferenceFields){&heap->classes, is_static, is_static ? object : heap_class_index(heap, object),
                             0};
}

static const Field *next_reference_field(ReferenceFields *walk) {
    while (walk->declarer != NO_CLASS) {
        const Class *klass = &walk->classes->items[walk->declarer];
        Fields fields = walk->is_static ? klass->statics : klass->fields;
        while (walk->next < fields.count)
            if (fields.items[walk->next++].type == HPROF_OBJECT) return &fields.items[walk->next - 1];
        walk->declarer = walk->is_static ? NO_CLASS : klass->super;
        walk->next = 0;
    }
    return NULL;
}

DeclaredField heap_slot_field(const Heap *heap, ObjectIndex object, Slot slot) {
    ReferenceFields walk = reference_fields(heap, object);
    const Field *field;
    for (Slot at = SLOT_FIRST; (field = next_reference_field(&walk)); at++)
        if (at == slot || (slot_is_referent(slot) &&
                           binding_has_field(&heap->binding, FIELD_REFERENT, walk.declarer, field)))
            break;
    return (DeclaredField){field, walk.declarer};
}

bool heap_is(const Heap *heap, ObjectIndex object, ClassSet set) {
    return object != NO_OBJECT && binding_is(&heap->binding, heap_class_index(heap, object), set);
}

const FieldHandle *heap_field(const Heap *heap, ObjectIndex object, FieldSet set) {
    if (object == NO_OBJECT) return NULL;
    bool is_static = heap_is_class(heap, object);
    return binding_field(&heap->binding, is_static ? object : heap_class_index(heap, object), set, is_static);
}

ObjectIndex heap_follow(const Heap *heap, ObjectIndex object, const FieldHandle *field) {
    if (!field || field->type != HPROF_OBJECT) return NO_OBJECT;
    Slot wanted = binding_slot(&heap->binding, heap_class_index(heap, object), field);
    Edges edges = heap_edges(heap, object);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        Slot slot = heap_slot(heap, edge);
        if (slot == wanted || (field->is_referent && slot_is_referent(slot))) return heap_target(heap, edge);
    }
    return NO_OBJECT;
}

ObjectIndex heap_reference(const Heap *heap, ObjectIndex object, FieldSet set) {
    return heap_follow(heap, object, heap_field(heap, object, set));
}

ObjectIndex heap_static_reference(const Heap *heap, FieldSet set) {
    return heap_reference(heap, binding_declarer(&heap->binding, set), set);
}

const char *heap_root_kind(const Heap *heap, ObjectIndex object) {
    const char *kind = NULL;
    HeapCache *cache = heap->cache;
    sqlite3_stmt *row = store_select(heap->store, "SELECT kind FROM roots WHERE object = ?");
    if (row) sqlite3_bind_int64(row, 1, object);
    while (store_next(heap->store, row)) {
        uint64_t key = map_text_key(store_text(row, 0));
        if (!map_has(&cache->root_kinds, key))
            map_put(&cache->root_kinds, key, (uintptr_t)arena_text(&cache->arena, store_text(row, 0)));
        kind = (const char *)(uintptr_t)map_get(&cache->root_kinds, key);
    }
    bool is_orphan = !kind && heap_above(heap, COLUMN_HOLDER, object) == NO_OBJECT &&
                     heap_reachability(heap, object) != REACH_NONE;
    return is_orphan ? "holder missing from the truncated dump" : kind;
}
