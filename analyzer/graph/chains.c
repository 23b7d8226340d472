#include "analyzer/graph/chains.h"

#include "analyzer/store/column.h"
#include "analyzer/store/column_writer.h"
#include "base/bits.h"
#include "base/pages.h"
#include "base/wide.h"

typedef struct {
    const Graph *graph;
    const Degrees *degrees;
    ObjectIndex first, count;
    // For each object of the part, itself XOR the step before it. So 0 is no step, and two chains combine by
    // XOR.
    ObjectIndex *steps;
    bool *has_steps; // for each chunk of them
} Part;

// The edges of a stretch, as their places in it, that one of the chains takes and the other does not.
static size_t list_edges(const Graph *graph, const Chains *chains, const Chains *other, uint64_t stretch,
                         uint16_t places[STRETCH_EDGES + BITS_LIST_SLACK]) {
    uint64_t words[STRETCH_EDGES / 64], first = stretch * COUNT_OF(words);
    size_t count = MIN(COUNT_OF(words), bits_words(graph->object_edge_count) - first);
    for (size_t i = 0; i < count; i++)
        words[i] = chains->edges[first + i] ^ (other ? other->edges[first + i] : 0);
    return bits_list(words, count, places);
}

static void add_locals(const Part *part, const Chains *chains) {
    for (size_t i = 0; i < chains->locals.count; i++) {
        LocalStep step = chains->locals.items[i];
        if (step.object - part->first >= part->count) continue;
        part->steps[step.object - part->first] ^= step.thread ^ step.object;
        part->has_steps[(step.object - part->first) / CHUNK_VALUES] = true;
    }
}

WIDE static void add_steps(Part part, const Chains *chains, const Chains *other) {
    uint16_t places[STRETCH_EDGES + BITS_LIST_SLACK];
    Sources sources;
    for (uint64_t stretch = 0; stretch < stretch_count(part.graph->object_edge_count); stretch++) {
        const ObjectIndex *targets = part.graph->targets + stretch * STRETCH_EDGES;
        size_t listed = list_edges(part.graph, chains, other, stretch, places), count = 0;
        for (size_t i = 0; i < listed; i++) {
            uint16_t place = places[count] = places[i];
            count += targets[place] - part.first < part.count;
        }
        if (count > 0) degrees_list_sources(part.degrees, stretch, &sources);
        for (size_t i = 0; i < count; i++) {
            ObjectIndex target = targets[places[i]];
            part.steps[target - part.first] ^= sources.of[places[i]] ^ target;
            part.has_steps[(target - part.first) / CHUNK_VALUES] = true;
        }
    }
    add_locals(&part, chains);
    if (other) add_locals(&part, other);
}

// Leaves the steps empty. With `gives_objects` it writes the objects that they come from.
WIDE static void take_steps(Part part, bool gives_objects, ColumnWriter *writer) {
    ObjectIndex values[CHUNK_VALUES], mask = gives_objects ? UINT32_MAX : 0;
    for (ObjectIndex done = 0, count; done < part.count; done += count) {
        count = MIN(CHUNK_VALUES, part.count - done);
        for (ObjectIndex i = 0; i < count; i++) values[i] = (part.first + done + i) & mask;
        ObjectIndex *steps = part.steps + done;
        if (part.has_steps[done / CHUNK_VALUES]) {
            for (size_t i = 0; i < count; i++) values[i] ^= steps[i];
            memset(steps, 0, count * sizeof *steps);
        }
        part.has_steps[done / CHUNK_VALUES] = false;
        column_writer_append(writer, values, sizeof *values, count);
    }
}

void chains_save_steps(const Chains *owners, const Chains *shortest, const Graph *graph,
                       const Degrees *degrees, Store *store) {
    // A step for every object would set the peak of memory, so the edges are gone through once for each part
    // of the objects. The more edges there are, the less room they leave.
    unsigned parts = graph->edge_count > 3 * (uint64_t)graph->object_count ? 3 : 2;
    ObjectIndex most = (ObjectIndex)round_up(graph->object_count / parts + 1, CHUNK_VALUES);
    Part part = {.graph = graph,
                 .degrees = degrees,
                 .steps = pages_new(most, sizeof(ObjectIndex)),
                 .has_steps = memory_new(most / CHUNK_VALUES, sizeof(bool))};
    ColumnWriter *holders = column_writer_create(store, COLUMN_HOLDER);
    ColumnWriter *nearest = column_writer_create(store, COLUMN_NEAREST);
    for (; (part.count = MIN(most, graph->object_count - part.first)) > 0; part.first += part.count) {
        add_steps(part, owners, NULL);
        take_steps(part, true, holders);
        add_steps(part, owners, shortest);
        take_steps(part, false, nearest);
    }
    column_writer_finish(holders);
    column_writer_finish(nearest);
    pages_free(part.steps);
    free(part.has_steps);
}

WIDE static void scatter_labels(const Chains *owners, const Graph *graph, const Degrees *degrees,
                                const Column *slot_column, Label *restrict labels) {
    const uint64_t *arrays = graph->arrays;
    uint16_t places[STRETCH_EDGES + BITS_LIST_SLACK];
    uint64_t slots[CHUNK_VALUES];
    Sources sources;
    for (uint64_t stretch = 0; stretch < stretch_count(graph->object_edge_count); stretch++) {
        const ObjectIndex *targets = graph->targets + stretch * STRETCH_EDGES;
        size_t count = list_edges(graph, owners, NULL, stretch, places);
        column_read(slot_column, stretch, slots);
        degrees_list_sources(degrees, stretch, &sources);
        for (size_t i = 0; i < count; i++) {
            uint64_t most = bits_has(arrays, sources.of[places[i]]) ? SLOT_FIRST : LABEL_FAR;
            labels[targets[places[i]]] = (Label)MIN(slots[places[i]], most);
        }
    }
}

void chains_save_labels(const Chains *owners, const Graph *graph, const Degrees *degrees, Store *store) {
    _Static_assert(SLOT_LOCAL == 0, "a local's label is not set");
    Label *labels = pages_new(graph->object_count, sizeof *labels);
    Column slots;
    column_open(&slots, store, COLUMN_SLOT);
    scatter_labels(owners, graph, degrees, &slots, labels);
    column_close(&slots);
    column_write(store, COLUMN_HOLDER_LABEL, labels, sizeof *labels, graph->object_count);
    pages_free(labels);
}

void chains_destroy(Chains *chains) {
    pages_free(chains->edges);
    pages_free(chains->locals.items);
    *chains = (Chains){0};
}
