#include "analyzer/growth/pool_owners.h"

#include "analyzer/heap/search.h"

#include <string.h>

enum { MOST_PEERS = 63, MOST_SEARCHED = 10000 };

// The JDK registers a timer or an executor with a Cleaner, to stop its thread. That is a static's chain to
// the queue, which is taken before the thread's.
static bool is_cleaner_entry(const char *class_name) {
    return strcmp(class_name, "jdk.internal.ref.CleanerImpl$PhantomCleanableRef") == 0;
}

// Whether a thread or a Cleaner holds it by fields and locals alone, none of them the application's.
static bool is_pool_holding(const Heap *heap, const Holdings *holdings, uint32_t index) {
    bool has_action = false;
    for (; holdings->items[index].parent; index = holdings->items[index].parent) {
        Link link = holdings->items[index].link;
        if (is_cleaner_entry(holdings->items[index].class_name)) return has_action;
        has_action = true;
        if ((link.kind != LINK_FIELD && link.kind != LINK_LOCAL) ||
            (link_is_in_source(link) && heap_origin(heap, link.name) == ORIGIN_APPLICATION))
            return false;
    }
    return holdings->items[index].link.kind == LINK_THREAD;
}

static bool have_like_chains(const Heap *heap, ObjectIndex one, ObjectIndex other) {
    for (unsigned steps = 0; one != other && steps < MOST_SEARCHED; steps++) {
        if (one == NO_OBJECT || other == NO_OBJECT ||
            heap_class_index(heap, one) != heap_class_index(heap, other))
            return false;
        if (is_cleaner_entry(heap_class(heap, one)->name)) return true;
        if (heap_get(heap, COLUMN_HOLDER_LABEL, one) != heap_get(heap, COLUMN_HOLDER_LABEL, other))
            return false;
        one = heap_above(heap, COLUMN_HOLDER, one);
        other = heap_above(heap, COLUMN_HOLDER, other);
    }
    return one == other;
}

static int compare_amounts(const void *left_item, const void *right_item) {
    const Mark *left = left_item, *right = right_item;
    return left->amount != right->amount ? COMPARE(right->amount, left->amount)
                                         : COMPARE(left->object, right->object);
}

// The holding's objects with their retained sizes: its example, and then the largest others.
static Marks find_peers(Query *query, const Holding *holding) {
    const Heap *heap = query->heap;
    Marks peers = {0};
    ARRAY_PUSH(&peers, (Mark){holding->example, heap_get(heap, COLUMN_RETAINED, holding->example)});
    if (holding->objects == 1) return peers;
    bool *is_chosen = memory_new(heap->classes.count, sizeof *is_chosen);
    is_chosen[heap_class_index(heap, holding->example)] = true;
    Objects instances = search_instances(query, is_chosen, MOST_SEARCHED);
    for (const ObjectIndex *at = instances.items; at < instances.items + instances.count; at++)
        if (*at != holding->example && have_like_chains(heap, *at, holding->example))
            ARRAY_PUSH(&peers, (Mark){*at, heap_get(heap, COLUMN_RETAINED, *at)});
    qsort(peers.items + 1, peers.count - 1, sizeof *peers.items, compare_amounts);
    peers.count = MIN(peers.count, MOST_PEERS);
    free(instances.items);
    free(is_chosen);
    return peers;
}

Marks pool_owners_mark_growth(const Growth *growth, Query *later) {
    Marks marks = {0};
    for (const OwnerGrowth *row = growth->owners.items; row < growth->owners.items + growth->owners.count;
         row++) {
        uint64_t delta = (uint64_t)change_delta(row->bytes);
        ARRAY_PUSH(&marks, (Mark){row->example, delta});
        if (row->field.name || !is_pool_holding(later->heap, &growth->holdings, row->holding)) continue;
        Marks peers = find_peers(later, &growth->holdings.items[row->holding]);
        for (size_t i = 1; i < peers.count && peers.items[i].amount >= delta / 2; i++)
            ARRAY_PUSH(&marks, (Mark){peers.items[i].object, delta});
        free(peers.items);
    }
    return marks;
}

typedef struct {
    Query *query;
    const Baseline *earlier;
    Growth *growth;
    int64_t least;
    OwnerSizes *owners;
    ARRAY(size_t) fields; // the application's
} Naming;

static void open_fields(Naming *naming) {
    naming->owners = owner_sizes_open(naming->query);
    for (size_t i = 0; i < owner_sizes_count(naming->owners); i++) {
        Link link = owner_sizes_link(naming->owners, i);
        if (!link_is_field(link) || !link_is_in_source(link) ||
            heap_origin(naming->query->heap, link.name) != ORIGIN_APPLICATION)
            continue;
        owner_sizes_want(naming->owners, i);
        ARRAY_PUSH(&naming->fields, i);
    }
}

// The innermost field whose size includes the peer, or NULL.
static const OwnerSize *field_of_peer(const Naming *naming, const OwnerSize *sizes, size_t peer) {
    const OwnerSize *best = NULL;
    for (const OwnerSize *size = sizes; size < sizes + naming->fields.count; size++)
        if (size->marks >> peer & 1 && (!best || size->bytes < best->bytes)) best = size;
    return best;
}

// What a field holds of a row that it may share with other pools.
typedef struct {
    const OwnerSize *size;
    ObjectIndex example; // its largest peer
    uint64_t retained, entries;
} Portion;

typedef ARRAY(Portion) Portions;

static Portions divide(Naming *naming, const Marks *peers, OwnerSize **sizes) {
    Mark marks[MOST_PEERS];
    for (size_t i = 0; i < peers->count; i++) marks[i] = (Mark){peers->items[i].object, (uint64_t)1 << i};
    owner_sizes_mark(naming->owners, marks, peers->count);
    *sizes = owner_sizes_measure_each(naming->owners, naming->fields.items, naming->fields.count);
    owner_sizes_mark(naming->owners, NULL, 0);
    Portions portions = {0};
    for (size_t i = 0; i < peers->count; i++) {
        const OwnerSize *size = field_of_peer(naming, *sizes, i);
        size_t at = 0;
        while (at < portions.count && portions.items[at].size != size) at++;
        if (at == portions.count) ARRAY_PUSH(&portions, (Portion){size, .example = peers->items[i].object});
        portions.items[at].retained += peers->items[i].amount;
        portions.items[at].entries +=
            (uint64_t)MAX(collection_size(naming->query, peers->items[i].object), 0);
    }
    return portions;
}

// How much of the row's growth is known to be the portion's.
static int64_t growth_of_portion(Naming *naming, const OwnerGrowth *row, const Portions *portions,
                                 const Portion *portion) {
    int64_t delta = change_delta(row->bytes);
    uint64_t others = 0;
    for (size_t i = 0; i < portions->count; i++)
        others += &portions->items[i] == portion ? 0 : portions->items[i].retained;
    if (portions->count == 1) return delta;
    if (baseline_has_current_owners(naming->earlier)) {
        uint64_t before = named_sizes_find(naming->earlier->owners, portion->size->link.name).bytes;
        return MIN((int64_t)(portion->size->bytes - before), delta);
    }
    naming->growth->lacks_owner_sizes = true;
    // It cannot have been larger than the whole row was, nor can the others have grown by more than they are.
    int64_t least = MAX((int64_t)(portion->retained - row->bytes.before), delta - (int64_t)others);
    return least > delta - delta / 10 ? delta : least > delta / 10 ? least : 0;
}

// Moves a fraction of the change into one that ends at `after`.
static Change split_off(Change *whole, double fraction, uint64_t after) {
    uint64_t delta = (uint64_t)((double)MAX(change_delta(*whole), 0) * fraction + 0.5);
    after = MIN(MAX(after, delta), whole->after);
    Change part = {MIN(after - delta, whole->before), after};
    *whole = (Change){whole->before - part.before, whole->after - part.after};
    return part;
}

static void add_row(Naming *naming, OwnerGrowth *rest, const Portion *portion, int64_t delta, bool is_all) {
    OwnerGrowth row = *rest;
    if (is_all) {
        rest->bytes = (Change){0};
    } else {
        double fraction = (double)delta / (double)change_delta(rest->bytes),
               share = (double)MAX(portion->retained, (uint64_t)delta) / (double)rest->bytes.after;
        row.objects = split_off(&rest->objects, fraction, (uint64_t)((double)rest->objects.after * share));
        row.entries = split_off(&rest->entries, fraction, portion->entries);
        row.bytes = split_off(&rest->bytes, fraction, portion->retained);
    }
    row.owner = arena_text(&naming->growth->arena, portion->size->link.name);
    row.example = portion->example;
    row.field = (Link){portion->size->link.kind, row.owner};
    row.source = portion->size->source;
    row.target = portion->size->target;
    ARRAY_PUSH(&naming->growth->owners, row);
}

// Returns what is left of the row.
static OwnerGrowth name_row(Naming *naming, OwnerGrowth row) {
    if (!naming->owners) open_fields(naming);
    Marks peers = find_peers(naming->query, &naming->growth->holdings.items[row.holding]);
    OwnerSize *sizes;
    Portions portions = divide(naming, &peers, &sizes);
    OwnerGrowth rest = row;
    for (const Portion *portion = portions.items; portion < portions.items + portions.count; portion++) {
        int64_t delta = portion->size ? growth_of_portion(naming, &row, &portions, portion) : 0;
        delta = MIN(delta, change_delta(rest.bytes));
        if (delta >= naming->least) add_row(naming, &rest, portion, delta, portions.count == 1);
    }
    free(portions.items);
    free(sizes);
    free(peers.items);
    return rest;
}

void pool_owners_name(Growth *growth, Query *later, const Baseline *earlier, int64_t least) {
    Naming naming = {later, earlier, growth, .least = least};
    int64_t largest = 0;
    for (size_t i = 0; i < growth->owners.count; i++)
        largest = MAX(largest, change_delta(growth->owners.items[i].bytes));
    for (size_t i = growth->owners.count; i-- > 0;) {
        // Naming takes a pass over the heap, which a row that is not shown is not worth.
        if (change_delta(growth->owners.items[i].bytes) < largest / GROWTH_NEGLIGIBLE) continue;
        if (!is_pool_holding(later->heap, &growth->holdings, growth->owners.items[i].holding)) continue;
        OwnerGrowth rest = name_row(&naming, growth->owners.items[i]);
        growth->owners.items[i] =
            change_delta(rest.bytes) >= least ? rest : growth->owners.items[--growth->owners.count];
    }
    free(naming.fields.items);
    owner_sizes_close(naming.owners);
}
