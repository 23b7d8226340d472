#include "analyzer/graph/unlisted.h"

#include "analyzer/store/column.h"
#include "base/bits.h"
#include "base/pages.h"

#include <assert.h>
#include <string.h>

enum {
    // Every dump has some unreachable objects that belong to its classes, such as their names and reflection
    // data. These limits keep an ordinary dump as it is, and spare it a second search.
    LEAST_BYTES = 1 << 20,
    LEAST_PART_OF_HEAP = 50,
    LEAST_PART_FOR_A_CLASS = 256, // the tops of one class
    TOPS_PER_CLASS = 2,
    // At most one word in eight of a stack is taken to be the only reference to an object.
    STACK_BYTES_PER_TOP = 64,
    TOPS_PER_PLATFORM_THREAD = 64,
    LEAST_PART_AMONG_GARBAGE = 10, // one top, in a dump that has garbage too
    LEAST_BUFFER_FILLER_BYTES = 1024,
    // Class objects are numbered apart, so a few of them look like a gap after the object before them.
    MOST_CLASS_OBJECT_BYTES = 4096,
    NEAR_OBJECTS = 256,
    G1_REGION_UNIT = 1 << 20,
};

typedef struct {
    uint64_t objects, bytes;
} Amount;

// A top is an unreachable object that no other leads to, or the first of a cycle that nothing else leads to.
typedef struct {
    uint64_t tops, bytes; // with all that the tops lead to
} Group;

typedef struct {
    UnlistedJob job;
    Roots *roots;
    Summary *summary;
    Column addresses, classes, sizes;
    Amount *instances; // by class
    uint64_t heap_bytes;
    uint64_t *adopted; // a bit for each object under a new root
    ObjectIndex *queue;
    sqlite3_stmt *insert;
} Finder;

static ClassIndex class_of(Finder *finder, ObjectIndex object) {
    return (ClassIndex)column_get(&finder->classes, object);
}

static bool is_a(Finder *finder, ObjectIndex object, ClassSet set) {
    return binding_is(finder->job.binding, class_of(finder, object), set);
}

// The first unreachable object from `object` on, or the count of objects.
static ObjectIndex next_unreachable(const Finder *finder, ObjectIndex object) {
    const uint8_t *levels = finder->job.reachability;
    uint32_t count = finder->job.graph->object_count;
    const uint8_t *found = memchr(levels + object, REACH_NONE, count - object);
    return found ? (ObjectIndex)(found - levels) : count;
}

#define FOR_UNREACHABLE(object, finder)                                                                      \
    for (ObjectIndex object = next_unreachable(finder, (ObjectIndex)(finder)->summary->first_dumped_object); \
         (object) < (finder)->job.graph->object_count; (object) = next_unreachable(finder, (object) + 1))

static bool has_enough_unreachable(Finder *finder) {
    uint64_t bytes = 0, sizes[CHUNK_VALUES], chunk = UINT64_MAX;
    FOR_UNREACHABLE(object, finder) {
        if (object / CHUNK_VALUES != chunk) column_read(&finder->sizes, chunk = object / CHUNK_VALUES, sizes);
        if ((bytes += sizes[object % CHUNK_VALUES]) >= LEAST_BYTES) return true;
    }
    return false;
}

// It reads every object, so an ordinary dump never comes here.
static void count_instances(Finder *finder) {
    if (finder->instances) return;
    finder->instances = memory_new(finder->job.binding->classes->count, sizeof(Amount));
    uint64_t classes[CHUNK_VALUES], sizes[CHUNK_VALUES];
    for (uint64_t chunk = 0; chunk < finder->classes.chunk_count; chunk++) {
        size_t count = column_read(&finder->classes, chunk, classes);
        column_read(&finder->sizes, chunk, sizes);
        for (size_t i = 0; i < count; i++) {
            finder->instances[classes[i]].objects++;
            finder->instances[classes[i]].bytes += sizes[i];
            finder->heap_bytes += sizes[i];
        }
    }
}

static Amount instances_of(const Finder *finder, ClassSet set) {
    Amount sum = {0};
    for (ClassIndex i = 0; i < finder->job.binding->classes->count; i++) {
        if (!binding_is(finder->job.binding, i, set)) continue;
        sum.objects += finder->instances[i].objects;
        sum.bytes += finder->instances[i].bytes;
    }
    return sum;
}

static bool is_enough(Finder *finder, uint64_t bytes) {
    if (bytes < LEAST_BYTES) return false;
    count_instances(finder);
    return bytes >= finder->heap_bytes / LEAST_PART_OF_HEAP;
}

// Marks what `top` leads to, and returns the bytes that were not marked yet. It goes either to the
// unreachable objects, or along strong references.
static uint64_t mark_from(Finder *finder, ObjectIndex top, uint64_t *marked, bool only_unreachable) {
    assert(finder->job.reachability[top] == REACH_NONE);
    if (bits_has(marked, top)) return 0;
    const Graph *graph = finder->job.graph;
    uint64_t bytes = 0, tail = 0;
    bits_add(marked, top);
    finder->queue[tail++] = top;
    for (uint64_t head = 0; head < tail; head++) {
        bytes += column_get(&finder->sizes, finder->queue[head]);
        EdgeRange edges = graph_edges(graph, finder->queue[head]);
        for (uint64_t edge = edges.first; edge < edges.end; edge++) {
            ObjectIndex target = graph->targets[edge];
            bool leads_on = only_unreachable ? finder->job.reachability[target] == REACH_NONE
                                             : graph_edge_kind(graph, edge) == SLOT_FIRST;
            if (!leads_on || bits_has(marked, target)) continue;
            bits_add(marked, target);
            finder->queue[tail++] = target;
        }
    }
    return bytes;
}

// A bitmap in which the adopted objects are marked. Release it with pages_free().
static uint64_t *new_marks(const Finder *finder) {
    size_t words = bits_words(finder->job.graph->object_count);
    return memcpy(pages_new(words, sizeof(uint64_t)), finder->adopted, words * sizeof(uint64_t));
}

static void adopt(Finder *finder, ObjectIndex top, UnlistedRoot kind) {
    if (bits_has(finder->adopted, top)) return;
    finder->summary->unlisted_bytes[kind] += mark_from(finder, top, finder->adopted, true);
    LONG_ARRAY_PUSH(&finder->roots->objects, top);
    store_run(finder->job.store, finder->insert, "ult", top, column_get(&finder->addresses, top),
              UNLISTED_ROOT_NAMES[kind]);
}

static ObjectList find_class_value_maps(Finder *finder) {
    ObjectList maps = {0};
    uint64_t classes[CHUNK_VALUES], chunk = UINT64_MAX;
    FOR_UNREACHABLE(object, finder) {
        if (object / CHUNK_VALUES != chunk)
            column_read(&finder->classes, chunk = object / CHUNK_VALUES, classes);
        if (binding_is(finder->job.binding, (ClassIndex)classes[object % CHUNK_VALUES],
                       CLASSES_CLASS_VALUE_MAP))
            ARRAY_PUSH(&maps, object);
    }
    return maps;
}

// A class holds its map for as long as it is loaded, so this needs no collection to be true. What a local
// holds too counts here, since the call that adds to a value has it in a local.
static void adopt_class_values(Finder *finder) {
    ObjectList maps = find_class_value_maps(finder);
    uint64_t bytes = 0;
    for (size_t i = 0; i < maps.count; i++)
        bytes += mark_from(finder, maps.items[i], finder->job.lasting, false);
    if (!is_enough(finder, bytes)) maps.count = 0;
    for (size_t i = 0; i < maps.count; i++) adopt(finder, maps.items[i], UNLISTED_CLASS_VALUE);
    finder->roots->class_value_maps = maps;
}

// What the dump says about the roots that it may lack.
typedef struct {
    UnlistedRoot kind;
    bool ran_out_of_memory;
    uint64_t parked_threads; // virtual ones whose stacks are not listed
    uint64_t most_tops;      // that the classes and the missing stacks can account for
} Gap;

static Gap find_gap(Finder *finder) {
    const Threads *threads = &finder->roots->stacks.threads;
    Gap gap = {.kind = UNLISTED_OTHER,
               .most_tops = (uint64_t)finder->job.binding->classes->count * TOPS_PER_CLASS};
    bool lists_virtual_threads = false;
    for (const Thread *thread = threads->items; thread < threads->items + threads->count; thread++) {
        gap.ran_out_of_memory |= thread->ran_out_of_memory;
        lists_virtual_threads |= is_a(finder, thread->object, CLASSES_VIRTUAL_THREAD);
    }
    Amount stacks = lists_virtual_threads ? (Amount){0} : instances_of(finder, CLASSES_STACK_CHUNK);
    gap.parked_threads = stacks.objects;
    gap.most_tops += stacks.bytes / STACK_BYTES_PER_TOP;
    if (threads->count > 0 && !finder->roots->has_frame_roots) {
        gap.kind = UNLISTED_LOCAL;
        gap.most_tops += threads->count * TOPS_PER_PLATFORM_THREAD;
    } else if (gap.parked_threads > 0) {
        gap.kind = UNLISTED_VIRTUAL_LOCAL;
    }
    return gap;
}

// A bit for each top, and for some objects under them. No such start is reachable from an earlier one, so
// going backwards, each start that is still unmarked is a top.
static uint64_t *find_starts(Finder *finder) {
    uint64_t *starts = pages_new(bits_words(finder->job.graph->object_count), sizeof *starts);
    uint64_t *marked = new_marks(finder);
    FOR_UNREACHABLE(object, finder) {
        if (bits_has(marked, object)) continue;
        bits_add(starts, object);
        mark_from(finder, object, marked, true);
    }
    pages_free(marked);
    return starts;
}

// To write a dump, the JVM fills the rest of each thread's allocation buffer. A collection discards those
// buffers, and leaves a filler only before a live object or at the end of a region.
static bool ends_allocation_buffer(Finder *finder, ObjectIndex filler) {
    uint64_t size = column_get(&finder->sizes, filler), end = column_get(&finder->addresses, filler) + size;
    if (size < LEAST_BUFFER_FILLER_BYTES || end % G1_REGION_UNIT == 0 ||
        column_get(&finder->addresses, (uint64_t)filler + 1) - end <= MOST_CLASS_OBJECT_BYTES)
        return false;
    // Two arrays of one length are the program's own.
    for (ObjectIndex other = filler - MIN(filler, NEAR_OBJECTS); other < filler; other++)
        if (column_get(&finder->sizes, other) == size && class_of(finder, other) == class_of(finder, filler))
            return false;
    return true;
}

typedef struct {
    uint64_t *bits;
    Group *groups;  // by class
    uint64_t count; // fillers aside
    ObjectList large;
    bool has_allocation_buffer;
} Tops;

static Tops find_tops(Finder *finder) {
    size_t words = bits_words(finder->job.graph->object_count);
    Tops tops = {.bits = find_starts(finder),
                 .groups = memory_new(finder->job.binding->classes->count, sizeof(Group))};
    uint64_t *marked = new_marks(finder);
    for (size_t word = words; word-- > 0;) {
        for (uint64_t left = tops.bits[word]; left;) {
            unsigned bit = 63 - (unsigned)__builtin_clzll(left);
            ObjectIndex start = (ObjectIndex)(word * 64 + bit);
            left ^= (uint64_t)1 << bit;
            if (bits_has(marked, start)) {
                tops.bits[word] ^= (uint64_t)1 << bit;
                continue;
            }
            uint64_t bytes = mark_from(finder, start, marked, true);
            Group *group = &tops.groups[class_of(finder, start)];
            group->tops++;
            group->bytes += bytes;
            if (is_a(finder, start, CLASSES_FILLER)) {
                tops.has_allocation_buffer |= ends_allocation_buffer(finder, start);
                continue;
            }
            tops.count++;
            if (bytes >= MAX(LEAST_BYTES, finder->heap_bytes / LEAST_PART_AMONG_GARBAGE))
                ARRAY_PUSH(&tops.large, start);
        }
    }
    pages_free(marked);
    return tops;
}

// An array that is too long for the VM is refused with no collection, so the error alone is no proof. But
// other threads may allocate between the error and its dump, which matters only if no stacks are missing.
static bool follows_collection(const Gap *gap, const Tops *tops) {
    if (gap->ran_out_of_memory && gap->kind != UNLISTED_OTHER) return true;
    return !tops->has_allocation_buffer && tops->count <= gap->most_tops;
}

static bool is_live_group(const Finder *finder, const Gap *gap, ClassIndex klass, Group group) {
    // Fillers look like the program's own int arrays, but no collector leaves a heap half full of them.
    if (binding_is(finder->job.binding, klass, CLASSES_FILLER))
        return gap->kind == UNLISTED_VIRTUAL_LOCAL && group.bytes > finder->heap_bytes / 2 &&
               group.bytes > gap->parked_threads * LEAST_BUFFER_FILLER_BYTES;
    return group.tops <= gap->most_tops && group.bytes > finder->heap_bytes / LEAST_PART_FOR_A_CLASS;
}

static void adopt_live_groups(Finder *finder, const Gap *gap, const Tops *tops) {
    uint64_t bytes = 0;
    for (ClassIndex i = 0; i < finder->job.binding->classes->count; i++)
        if (is_live_group(finder, gap, i, tops->groups[i])) bytes += tops->groups[i].bytes;
    if (!is_enough(finder, bytes)) return;
    FOR_UNREACHABLE(object, finder) {
        if (!bits_has(tops->bits, object)) continue;
        ClassIndex klass = class_of(finder, object);
        if (is_live_group(finder, gap, klass, tops->groups[klass])) adopt(finder, object, gap->kind);
    }
}

static void adopt_the_rest(Finder *finder) {
    count_instances(finder);
    Gap gap = find_gap(finder);
    if (gap.kind == UNLISTED_OTHER && !gap.ran_out_of_memory) return;
    Tops tops = find_tops(finder);
    if (follows_collection(&gap, &tops))
        adopt_live_groups(finder, &gap, &tops);
    else if (gap.kind == UNLISTED_LOCAL) // jhsdb never collects, and most garbage comes in small pieces
        for (size_t i = 0; i < tops.large.count; i++) adopt(finder, tops.large.items[i], gap.kind);
    pages_free(tops.bits);
    free(tops.groups);
    free(tops.large.items);
}

bool unlisted_add_roots(const UnlistedJob *job, Roots *roots, Summary *summary) {
    assert(summary->is_complete);
    size_t listed = roots->objects.count;
    Finder finder = {.job = *job,
                     .roots = roots,
                     .summary = summary,
                     .adopted = pages_new(bits_words(job->graph->object_count), sizeof(uint64_t)),
                     .queue = pages_new_in_order(job->graph->object_count, sizeof(ObjectIndex)),
                     .insert = store_prepare(job->store, "INSERT INTO roots VALUES (?, ?, ?)")};
    column_open(&finder.addresses, job->store, COLUMN_ADDRESS);
    column_open(&finder.classes, job->store, COLUMN_CLASS);
    column_open(&finder.sizes, job->store, COLUMN_SHALLOW);
    adopt_class_values(&finder);
    if (has_enough_unreachable(&finder)) adopt_the_rest(&finder);
    column_close(&finder.addresses);
    column_close(&finder.classes);
    column_close(&finder.sizes);
    sqlite3_finalize(finder.insert);
    pages_free(finder.queue);
    pages_free(finder.adopted);
    free(finder.instances);
    return roots->objects.count > listed;
}
