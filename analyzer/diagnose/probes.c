#include "analyzer/diagnose/probes.h"

#include "analyzer/heap/search.h"

#include <string.h>

enum { SAMPLE_ENTRIES = 1500, LEAST_BYTES = 256 * 1024, SHARED_PERCENT = 25, MOST_REFERRERS = 16 };

// Objects that link to their own kind are their own contents.
static Entries sample_links(const Probe *probe) {
    Heap *heap = probe->heap;
    Entries entries = {0};
    size_t links = 0;
    for (ObjectIndex object = probe->suspect->object;
         object != NO_OBJECT && entries.count < SAMPLE_ENTRIES;) {
        ARRAY_PUSH(&entries, (Entry){NO_OBJECT, object, object});
        ObjectIndex source = object;
        Edges edges = heap_edges(heap, source);
        object = NO_OBJECT;
        for (uint64_t edge = edges.first; edge < edges.end; edge++) {
            ObjectIndex target = heap_target(heap, edge);
            if (heap_class_index(heap, target) != heap_class_index(heap, source)) continue;
            links++;
            if (heap_above(heap, COLUMN_HOLDER, target) == source) object = target;
        }
    }
    if (entries.count == SAMPLE_ENTRIES && links <= entries.count) {
        ObjectIndex first = entries.items[0].value, second = entries.items[1].value;
        Link link = link_of_edge(heap, first, heap_holder_slot(heap, second), second, ROLE_PLAIN, first,
                                 probe->arena);
        facts_set(probe->facts, FACT_ONE_WAY, 1, link.name);
    }
    return entries;
}

static const char *other_owner(const Probe *probe, ObjectIndex member) {
    Incoming incoming = search_incoming(probe->heap, member, MOST_REFERRERS);
    const char *other = NULL;
    for (size_t i = 0; i < incoming.first.count && !other; i++) {
        uint64_t edge = incoming.first.items[i];
        if (heap_slot(probe->heap, edge) < SLOT_FIRST) continue;
        Chain chain =
            chain_find(probe->heap, heap_edge_source(probe->heap, edge), COLUMN_HOLDER, false, probe->arena);
        bool is_apart =
            chain.owner >= 0 && strcmp(chain.steps[chain.owner].link.name, probe->suspect->owner) != 0;
        for (size_t step = 0; step < chain.count; step++)
            is_apart &= chain.steps[step].object != probe->suspect->object;
        if (is_apart) other = chain.steps[chain.owner].link.name;
    }
    free(incoming.first.items);
    return other;
}

// Finding who else holds a member takes a scan of all edges, so only a large suspect gets one.
static void probe_sharing(const Probe *probe) {
    Heap *heap = probe->heap;
    if (probe->suspect->retained * 100 < summary_bytes(&heap->summary) * SHARED_PERCENT ||
        suspect_fact(probe->suspect, FACT_LINKED) > 0)
        return;
    size_t shared = 0;
    ObjectIndex example = NO_OBJECT;
    for (const Entry *entry = probe->sample.items; entry < probe->sample.items + probe->sample.count;
         entry++) {
        if (entry->value == NO_OBJECT || heap_above(heap, COLUMN_HOLDER, entry->value) != entry->node ||
            heap_above(heap, COLUMN_DOMINATOR, entry->value) == entry->node)
            continue;
        if (shared++ <= probe->sample.count / 2) example = entry->value;
    }
    const char *other = shared > probe->sample.count / 2 ? other_owner(probe, example) : NULL;
    if (other) facts_set(probe->facts, FACT_SHARED, (double)shared / (double)probe->sample.count, other);
}

void probes_examine(Heap *heap, Suspect *suspect, Arena *arena) {
    Probe probe = {
        heap, suspect, &suspect->facts, chain_find(heap, suspect->object, COLUMN_HOLDER, false, arena),
        {0},  arena};
    if (probe.chain.count == 0) return;
    probe_holder(&probe);
    if (suspect->area == AREA_HEAP && suspect->retained < LEAST_BYTES) return;
    bool is_linked = suspect_fact(suspect, FACT_LINKED) > 0 &&
                     !is_collection(collection_kind(heap, heap_class_index(heap, suspect->object)));
    probe.sample =
        is_linked ? sample_links(&probe) : collection_sample(heap, suspect->object, SAMPLE_ENTRIES);
    probe_bounds(&probe);
    probe_contents(&probe);
    probe_sharing(&probe);
    free(probe.sample.items);
}
