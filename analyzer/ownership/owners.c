#include "analyzer/ownership/owners.h"

#include "analyzer/heap/climb.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"
#include "analyzer/ownership/owner.h"
#include "base/pages.h"

#include <pthread.h>

// An id has its claim in its low bits.
enum { CLAIM_MASK = (1 << CLAIM_BITS) - 1, NAMELESS = CLAIM_NONE };
enum { SCRATCH_USES = 256 }; // a new block costs more than most of its uses do

typedef struct {
    Map steps; // an edge's kind -> the id of its link
    Trail path;
    char apart[64]; // keeps two workers out of one cache line
} Worker;

struct Owners {
    Query *query;
    _Atomic OwnerId *of_object; // 0 until it is known
    const bool *is_thread_local_entry, *is_var;
    Worker *workers;
    pthread_mutex_t lock;
    ARRAY(const char *) names;
    Map places; // by name
    Arena scratch;
    unsigned scratch_uses;
};

Owners *owners_create(Query *query) {
    const Heap *heap = query->heap;
    Owners *owners = memory_new(1, sizeof *owners);
    owners->query = query;
    owners->of_object = pages_new(heap->object_count, sizeof(OwnerId));
    owners->is_thread_local_entry = search_subclasses(heap, CLASSES_THREAD_LOCAL_ENTRY, &query->arena);
    owners->is_var = search_subclasses(heap, CLASSES_VAR, &query->arena);
    owners->workers = memory_new(heap->threads, sizeof *owners->workers);
    pthread_mutex_init(&owners->lock, NULL);
    ARRAY_PUSH(&owners->names, "(the VM)");
    return owners;
}

void owners_destroy(Owners *owners) {
    for (unsigned i = 0; i < owners->query->heap->threads; i++) {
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
    return id >> CLAIM_BITS != 0;
}

const char *owners_name(const Owners *owners, OwnerId id) {
    return owners->names.items[id >> CLAIM_BITS];
}

static OwnerId make_id(Owners *owners, const char *name, Claim claim) {
    uint64_t place = map_put_first(&owners->places, map_text_key(name), owners->names.count);
    if (place == owners->names.count) ARRAY_PUSH(&owners->names, arena_text(&owners->query->arena, name));
    return (OwnerId)place << CLAIM_BITS | claim;
}

static OwnerId name_edge(Owners *owners, ObjectIndex holder, ObjectIndex object, Arena *arena) {
    const Heap *heap = owners->query->heap;
    Slot slot = heap_holder_slot(heap, object);
    if (slot == REACH_FINAL)
        return make_id(owners, arena_format(arena, "%s.finalize", heap_class(heap, object)->name),
                       CLAIM_APPLICATION);
    Role role = collection_role(heap, holder, false, slot, object);
    if (role_leads_inside(role) || (role == ROLE_PLAIN && slot >= SLOT_FIRST &&
                                    owner_excludes_class(heap, heap_class_index(heap, holder))))
        return NAMELESS;
    Link link = link_of_edge(owners->query, holder, slot, object, role, holder, arena);
    Claim claim = owner_claim(heap, link);
    return claim == CLAIM_NONE || claim == CLAIM_REFERENCE ? claim : make_id(owners, link.name, claim);
}

// Most edges are named by their source's class and their label alone. The others are met only once.
static OwnerId step(Owners *owners, Worker *worker, ObjectIndex holder, Label label, ObjectIndex object) {
    const Heap *heap = owners->query->heap;
    ClassIndex source = heap_class_index(heap, holder);
    if (heap->classes.items[source].element_type) return NAMELESS;
    bool is_unique = label == SLOT_LOCAL || label == LABEL_FAR || heap_is_class(heap, holder) ||
                     owners->is_thread_local_entry[source] || owners->is_var[source];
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
    const Heap *heap = owners->query->heap;
    Worker *own = &owners->workers[worker];
    OwnerId owner = climb_to_known(heap, COLUMN_HOLDER, owners->of_object, &object, &own->path);
    while (own->path.count > 0) {
        ObjectIndex holder = object;
        object = own->path.items[--own->path.count];
        Label label = (Label)heap_get(heap, COLUMN_HOLDER_LABEL, object);
        OwnerId next = holder == NO_OBJECT ? NAMELESS : step(owners, own, holder, label, object);
        Claim claim = MAX(owner & CLAIM_MASK, CLAIM_NONE);
        if (owner_step(&claim, next & CLAIM_MASK)) owner = next;
        // All that awaits a finalizer goes under that method's name.
        owner =
            (owner & ~CLAIM_MASK) | (holder != NO_OBJECT && label == REACH_FINAL ? CLAIM_REFERENCE : claim);
        atomic_store_explicit(&owners->of_object[object], owner, memory_order_relaxed);
    }
    return owner & ~CLAIM_MASK;
}
