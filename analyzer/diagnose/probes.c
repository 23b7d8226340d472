#include "analyzer/diagnose/probes.h"

#include "analyzer/diagnose/probe.h"

enum { SAMPLE_ENTRIES = 1500, LEAST_BYTES = 256 * 1024 };

// Objects that link to their own kind are their own contents.
static Entries sample_links(const Probe *probe) {
    const Heap *heap = probe->query->heap;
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
        Link link = link_of_edge(probe->query, first, heap_holder_slot(heap, second), second, ROLE_PLAIN,
                                 first, probe->arena);
        observe(probe->seen, SEEN_ONE_WAY, 1, link.name);
    }
    return entries;
}

static Entries sample_members(const Probe *probe) {
    const Heap *heap = probe->query->heap;
    ObjectIndex object = probe->suspect->object;
    bool is_linked = suspect_seen(probe->suspect, SEEN_LINKED) > 0 &&
                     !is_collection(collection_kind(heap, heap_class_index(heap, object)));
    return is_linked ? sample_links(probe) : collection_sample(probe->query, object, SAMPLE_ENTRIES);
}

void probes_examine(Query *query, Findings *findings, Suspect *suspect, Timeline *timeline) {
    Probe probe = {.query = query,
                   .suspect = suspect,
                   .seen = &suspect->seen,
                   .chain = chain_find(query, suspect->object, COLUMN_HOLDER, false, &findings->arena),
                   .arena = &findings->arena};
    if (probe.chain.count == 0) return;
    bool is_group = suspect_seen(suspect, SEEN_THREAD_GROUP) > 0;
    if (!is_group) probe_holder(&probe);
    if (!is_group && (suspect->area != AREA_HEAP || suspect->bytes >= LEAST_BYTES)) {
        probe.sample = sample_members(&probe);
        probe_handle(&probe);
        probe_bounds(&probe);
        probe_states(&probe);
        probe_equals(&probe);
        probe_contents(&probe);
        if (!probe_time(&probe, timeline) && timeline->is_out_of_order)
            timeline->is_out_of_order[suspect - findings->suspects.items] = true;
    }
    probe_causes(&probe);
    free(probe.sample.items);
}

bool probes_read_state(const Knowledge *knowledge, const char *field) {
    return (knowledge_finds_word(knowledge, WORDS_ENDED, field) ||
            knowledge_finds_word(knowledge, WORDS_LIVE, field)) &&
           !knowledge_finds_word(knowledge, WORDS_NOT_STATE, field);
}

bool probes_read_size(const Knowledge *knowledge, const char *field) {
    return knowledge_finds_word(knowledge, WORDS_SIZE, field) &&
           !knowledge_finds_word(knowledge, WORDS_NOT_SIZE, field);
}
