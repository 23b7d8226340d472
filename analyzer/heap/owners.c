#include "analyzer/heap/owners.h"

#include "analyzer/heap/climb.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"
#include "base/pages.h"
#include "base/text.h"

#include <pthread.h>

// An id has its rank in its low bits. Going down a chain, a link replaces an owner of the same or a lower
// rank.
enum { RANK_BITS = 3, RANK_MASK = (1 << RANK_BITS) - 1 };
enum { RANK_NAMELESS = 1, RANK_CORE, RANK_PASSING, RANK_LIBRARY, RANK_APPLICATION, RANK_SETTLED };
enum { NAMELESS = RANK_NAMELESS };
enum { SCRATCH_USES = 256 }; // a new block costs more than most of its uses do

typedef struct {
    Map steps; // an edge's kind -> the id of its link
    Trail path;
    char apart[64]; // keeps two workers out of one cache line
} Worker;

struct Owners {
    Heap *heap;
    _Atomic OwnerId *of_object; // 0 until it is known
    const bool *is_thread_local_entry;
    Worker *workers;
    pthread_mutex_t lock;
    ARRAY(const char *) names;
    Map places; // by name
    Arena scratch;
    unsigned scratch_uses;
};

Owners *owners_create(Heap *heap) {
    Owners *owners = memory_new(1, sizeof *owners);
    owners->heap = heap;
    owners->of_object = pages_new(heap->object_count, sizeof(OwnerId));
    owners->is_thread_local_entry = search_subclasses(heap, CLASSES_THREAD_LOCAL_ENTRY, &heap->arena);
    owners->workers = memory_new(heap->threads, sizeof *owners->workers);
    pthread_mutex_init(&owners->lock, NULL);
    ARRAY_PUSH(&owners->names, "(the VM)");
    return owners;
}

void owners_destroy(Owners *owners) {
    for (unsigned i = 0; i < owners->heap->threads; i++) {
        map_destroy(&owners->workers[i].steps);
        pages_free(owners->workers[i].path.items);
    }
    pthread_mutex_destroy(&owners->lock);
    pages_free((void *)owners->of_object);
    map_destroy(&owners->places);
    arena_destroy(&owners->scratch);
    free(owners->workers);
    free(owners->names.items);
    free(owners);
}

void owners_lock(Owners *owners) {
    pthread_mutex_lock(&owners->lock);
}

void owners_unlock(Owners *owners) {
    pthread_mutex_unlock(&owners->lock);
}

bool owners_is_named(OwnerId id) {
    return id >> RANK_BITS != 0;
}

const char *owners_name(const Owners *owners, OwnerId id) {
    return owners->names.items[id >> RANK_BITS];
}

static OwnerId make_id(Owners *owners, const char *name, unsigned rank) {
    uint64_t place = map_put_first(&owners->places, map_text_key(name), owners->names.count);
    if (place == owners->names.count) ARRAY_PUSH(&owners->names, arena_text(&owners->heap->arena, name));
    return (OwnerId)place << RANK_BITS | rank;
}

static unsigned rank_of(const Heap *heap, Link link) {
    Origin origin = heap_origin(heap, link.name);
    if (text_starts_with(link.name, "java.")) return RANK_CORE;
    if (origin == ORIGIN_PLATFORM || link.kind == LINK_LOCAL) return RANK_PASSING;
    return origin == ORIGIN_LIBRARY ? RANK_LIBRARY : RANK_APPLICATION;
}

static OwnerId name_edge(Owners *owners, ObjectIndex holder, ObjectIndex object, Arena *arena) {
    Heap *heap = owners->heap;
    Slot slot = heap_holder_slot(heap, object);
    if (slot == REACH_FINAL)
        return make_id(owners, arena_format(arena, "%s.finalize", heap_class(heap, object)->name),
                       RANK_SETTLED);
    // The insides of a collection own nothing.
    CollectionKind kind = collection_kind(heap, heap_class_index(heap, holder));
    Role role = collection_role(heap, holder, false, slot, object);
    if (role_leads_inside(role) || (role == ROLE_PLAIN && kind != COLLECTION_NONE &&
                                    heap_origin(heap, heap_class(heap, holder)->name) == ORIGIN_PLATFORM))
        return NAMELESS;
    Link link = link_of_edge(heap, holder, slot, object, role, holder, arena);
    return link_find_owner(heap, &link, 1) < 0 ? NAMELESS : make_id(owners, link.name, rank_of(heap, link));
}

// Most edges are named by their source's class and their label alone. The others are met only once.
static OwnerId step(Owners *owners, Worker *worker, ObjectIndex holder, Label label, ObjectIndex object) {
    Heap *heap = owners->heap;
    ClassIndex source = heap_class_index(heap, holder);
    if (heap->classes.items[source].element_type) return NAMELESS;
    bool is_unique = label == SLOT_LOCAL || label == LABEL_FAR || heap_is_class(heap, holder) ||
                     owners->is_thread_local_entry[source];
    uint64_t key = (uint64_t)(label == REACH_FINAL ? heap_class_index(heap, object) : source) << 8 | label;
    uint64_t id = is_unique ? MAP_MISSING : map_get(&worker->steps, key);
    if (id != MAP_MISSING) return (OwnerId)id;
    owners_lock(owners);
    if (++owners->scratch_uses % SCRATCH_USES == 0) arena_destroy(&owners->scratch);
    id = name_edge(owners, holder, object, &owners->scratch);
    owners_unlock(owners);
    if (!is_unique) map_put(&worker->steps, key, id);
    return (OwnerId)id;
}

OwnerId owners_find(Owners *owners, ObjectIndex object, unsigned worker) {
    Heap *heap = owners->heap;
    Worker *own = &owners->workers[worker];
    OwnerId owner = climb_to_known(heap, COLUMN_HOLDER, owners->of_object, &object, &own->path);
    while (own->path.count > 0) {
        ObjectIndex holder = object;
        object = own->path.items[--own->path.count];
        Label label = (Label)heap_get(heap, COLUMN_HOLDER_LABEL, object);
        OwnerId next = holder == NO_OBJECT ? NAMELESS : step(owners, own, holder, label, object);
        if ((next & RANK_MASK) >= (owner & RANK_MASK)) owner = next;
        if (holder != NO_OBJECT && slot_is_referent(label)) owner = (owner & ~RANK_MASK) | RANK_SETTLED;
        atomic_store_explicit(&owners->of_object[object], owner, memory_order_relaxed);
    }
    return owner;
}
