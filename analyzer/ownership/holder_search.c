#include "analyzer/ownership/holder_search.h"

#include "analyzer/ownership/referrers.h"
#include "base/bits.h"

#include <string.h>

#define NO_NODE UINT32_MAX

enum { STEPS_PER_CHECK = 4096, NEAR_DOMINATORS = 8 };

// An object from which uncut references lead to one of those that were asked about.
typedef struct {
    ObjectIndex object;
    uint32_t next; // the node that it refers to
    Slot slot;     // with which it does
} Node;

struct HolderSearch {
    const Heap *heap;
    Cuts *cuts;
    HolderOptions options;
    Referrers referrers;
    LONG_ARRAY(Node) nodes;
    uint64_t *is_node; // a bit for each object
    uint64_t steps;
    bool has_given_up;
    bool is_partial; // some references were not looked for

    const ObjectIndex *objects;
    size_t object_count;
    size_t next_object; // the own chains of those before it are cut, so the next search tries them last
};

typedef struct {
    Holder holder;
    Hops path;
    CutKey key;
} Found;

HolderSearch *holder_search_create(Cuts *cuts, HolderOptions options) {
    HolderSearch *search = memory_new(1, sizeof *search);
    *search =
        (HolderSearch){.heap = cuts->query->heap,
                       .cuts = cuts,
                       .options = options,
                       .referrers = {.query = cuts->query, .most_scans = options.most_scans},
                       .is_node = pages_new(bits_words(cuts->query->heap->object_count), sizeof(uint64_t))};
    return search;
}

void holder_search_destroy(HolderSearch *search) {
    referrers_destroy(&search->referrers);
    pages_free(search->nodes.items);
    pages_free(search->is_node);
    free(search);
}

void holder_search_expect(HolderSearch *search, ObjectIndex object) {
    referrers_want(&search->referrers, object);
}

static bool take_step(HolderSearch *search) {
    if (++search->steps % STEPS_PER_CHECK == 0)
        search->has_given_up |= query_is_cancelled(search->cuts->query) ||
                                (search->options.most_steps && search->steps > search->options.most_steps);
    return !search->has_given_up;
}

// Adds the object and its holders, up to a cut or a known node. Returns the node of a root if it gets to one.
static uint32_t climb(HolderSearch *search, Node node) {
    const Heap *heap = search->heap;
    while (!bits_has(search->is_node, node.object) && take_step(search)) {
        uint32_t place = (uint32_t)search->nodes.count;
        LONG_ARRAY_PUSH(&search->nodes, node);
        bits_add(search->is_node, node.object);
        ObjectIndex holder = heap_above(heap, COLUMN_HOLDER, node.object);
        if (holder == NO_OBJECT) return cuts_leave_root(search->cuts, node.object) ? place : NO_NODE;
        Slot slot = heap_holder_slot(heap, node.object);
        if (cuts_sever(search->cuts, holder, slot, node.object)) break;
        node = (Node){holder, place, slot};
    }
    return NO_NODE;
}

// A chain from a root enters the nodes at one that has no dominator among them. The nearest dominators are
// enough to pass over the members of most collections.
static bool may_be_entry(const HolderSearch *search, ObjectIndex object) {
    for (unsigned steps = 0; steps < NEAR_DOMINATORS &&
                             (object = heap_above(search->heap, COLUMN_DOMINATOR, object)) != NO_OBJECT;
         steps++)
        if (bits_has(search->is_node, object)) return false;
    return true;
}

// The references to one object come in order, and where there are many they lie close together.
static ObjectIndex source_after(const Heap *heap, ObjectIndex last, uint64_t edge) {
    enum { NEAR = 32 };
    if (last == NO_OBJECT || heap->object_count - last <= NEAR ||
        heap_get(heap, COLUMN_FIRST_EDGE, last + NEAR) <= edge)
        return heap_edge_source(heap, edge);
    while (heap_get(heap, COLUMN_FIRST_EDGE, last + 1) <= edge) last++;
    return last;
}

static uint32_t follow_referrers(HolderSearch *search, uint32_t place) {
    const Heap *heap = search->heap;
    ObjectIndex object = search->nodes.items[place].object;
    uint32_t root = NO_NODE;
    ObjectIndex source = NO_OBJECT;
    ReferrerWalk walk = referrers_walk(&search->referrers, object);
    for (uint64_t edge;
         root == NO_NODE && referrers_next(&search->referrers, &walk, &edge) && take_step(search);) {
        source = source_after(heap, source, edge);
        Node node = {source, place, heap_slot(heap, edge)};
        if (!slot_is_referent(node.slot) && !bits_has(search->is_node, node.object) &&
            may_be_entry(search, node.object) && heap_reachability(heap, node.object) == REACH_STRONG &&
            !cuts_sever(search->cuts, node.object, node.slot, object))
            root = climb(search, node);
    }
    return root == NO_NODE && cuts_leave_root(search->cuts, object) ? place : root;
}

// The node of a root from which an uncut chain leads to one of the objects, or NO_NODE.
static uint32_t find_root(HolderSearch *search) {
    while (search->nodes.count > 0)
        search->is_node[search->nodes.items[--search->nodes.count].object / 64] = 0;
    uint32_t root = NO_NODE;
    for (size_t i = 0; i < search->object_count && root == NO_NODE; i++) {
        ObjectIndex object = search->objects[search->next_object];
        if (heap_reachability(search->heap, object) == REACH_STRONG)
            root = climb(search, (Node){object, NO_NODE, 0});
        if (root == NO_NODE && ++search->next_object == search->object_count) search->next_object = 0;
    }
    Referrers *referrers = &search->referrers;
    for (uint32_t place = 0; root == NO_NODE && place < search->nodes.count && !search->has_given_up;) {
        uint32_t end = (uint32_t)search->nodes.count;
        for (uint32_t i = place; i < end; i++)
            if (may_be_entry(search, search->nodes.items[i].object))
                referrers_want(referrers, search->nodes.items[i].object);
        search->is_partial |= !referrers_scan(referrers);
        for (; place < end && root == NO_NODE; place++)
            if (may_be_entry(search, search->nodes.items[place].object))
                root = follow_referrers(search, place);
    }
    return root;
}

static Hops path_from(const HolderSearch *search, uint32_t root, Arena *arena) {
    const Node *nodes = search->nodes.items;
    size_t count = 0;
    for (uint32_t at = root; at != NO_NODE; at = nodes[at].next) count++;
    Hop *hops = arena_new(arena, count, sizeof *hops), *hop = hops;
    Slot slot = 0;
    for (uint32_t at = root; at != NO_NODE; slot = nodes[at].slot, at = nodes[at].next)
        *hop++ = (Hop){nodes[at].object, slot};
    return (Hops){hops, count};
}

static bool is_severed(Cuts *cuts, Hops path) {
    for (const Hop *hop = path.items + 1; hop < path.items + path.count; hop++)
        if (cuts_sever(cuts, hop[-1].object, hop->slot, hop->object)) return true;
    return !cuts_leave_root(cuts, path.items[0].object);
}

static void take_chain(HolderSearch *search, uint32_t root, Found *found, Arena *arena) {
    Hops path = found->path = path_from(search, root, arena);
    Holder *holder = &found->holder;
    holder->chain = chain_along(search->cuts->query, path, search->options.show_values, arena);
    holder->source = NO_OBJECT;
    for (size_t i = path.count; i-- > 1;) {
        if (heap_above(search->heap, COLUMN_HOLDER, path.items[i].object) == path.items[i - 1].object)
            continue;
        holder->source = path.items[i - 1].object;
        holder->target = path.items[i].object;
    }
}

// Cuts the chain at its owner, or else at its start.
static void cut_chain(Cuts *cuts, Found *found) {
    const Chain *chain = &found->holder.chain;
    if (chain->owner >= 0) {
        found->holder.owner = chain->steps[chain->owner].link.name;
        cuts_set(cuts, found->key = cut_of_name(found->holder.owner), true);
        if (is_severed(cuts, found->path)) return;
        cuts_set(cuts, found->key, false);
    }
    const Hop *hops = found->path.items;
    found->holder.owner = chain->steps[0].via;
    found->key = found->path.count == 1 || chain->steps[0].link.kind == LINK_ROOT
                     ? cut_of_root(cuts, hops[0].object)
                     : cut_of_reference(hops[0].object, hops[1].object);
    cuts_set(cuts, found->key, true);
}

// Whether it keeps an object alive with all the others cut. If not, it is left uncut.
static bool is_independent(HolderSearch *search, Found *found, Arena *arena) {
    cuts_set(search->cuts, found->key, false);
    if (is_severed(search->cuts, found->path)) {
        uint32_t root = find_root(search);
        if (root == NO_NODE && !search->has_given_up && !search->is_partial) return false;
        if (root != NO_NODE) take_chain(search, root, found, arena);
        Chain *chain = &found->holder.chain;
        for (size_t i = 0; i < chain->count; i++)
            if (strcmp(chain->steps[i].link.name, found->holder.owner) == 0) chain->owner = (int)i;
    }
    cuts_set(search->cuts, found->key, true);
    return true;
}

Holders holder_search_find(HolderSearch *search, const ObjectIndex *objects, size_t count, Arena *arena) {
    search->objects = objects;
    search->object_count = count;
    search->has_given_up = search->is_partial = false;
    search->steps = search->next_object = 0;
    ARRAY(Found) all = {0};
    uint32_t root;
    while (all.count < search->options.most_holders && (root = find_root(search)) != NO_NODE) {
        Found found = {0};
        take_chain(search, root, &found, arena);
        cut_chain(search->cuts, &found);
        ARRAY_PUSH(&all, found);
    }
    Holders holders = {.items = arena_new(arena, all.count, sizeof(Holder)),
                       .is_complete = all.count < search->options.most_holders && !search->has_given_up &&
                                      !search->is_partial};
    // The later ones are tried first, so that the object's own chain stays if any will do.
    for (size_t i = all.count; holders.is_complete && i-- > 0;)
        if (!is_independent(search, &all.items[i], arena)) all.items[i].holder.owner = NULL;
    for (size_t i = 0; i < all.count; i++) {
        cuts_set(search->cuts, all.items[i].key, false);
        if (all.items[i].holder.owner) holders.items[holders.count++] = all.items[i].holder;
    }
    free(all.items);
    return holders;
}
