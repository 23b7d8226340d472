// Looks at how a sample of a suspect's members are kept: at weak keys, at an array's slots and at a queue's
// consumers.
#include "analyzer/diagnose/probe.h"

#include "analyzer/diagnose/probes.h"
#include "analyzer/diagnose/thread_groups.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"

#include <string.h>

enum { HOLDERS_TO_CLIMB = 8 };

// An entry's node is itself a weak reference to the key, or has one in place of it. NO_OBJECT if it is
// neither, or if the key can go.
static ObjectIndex weak_key(const Heap *heap, const Entry *entry) {
    if (entry->key == NO_OBJECT || heap_is(heap, entry->node, CLASSES_REFERENCE)) return entry->key;
    ObjectIndex reference = heap_reference(heap, entry->node, FIELD_NODE_KEY),
                key = heap_reference(heap, reference, FIELD_REFERENT);
    return key != NO_OBJECT && heap_reachability(heap, key) == REACH_STRONG ? key : NO_OBJECT;
}

static void probe_weak_keys_and_repeats(const Probe *probe) {
    const Heap *heap = probe->query->heap;
    Map seen = {0};
    size_t pinned = 0, repeats = 0;
    for (const Entry *entry = probe->sample.items; entry < probe->sample.items + probe->sample.count;
         entry++) {
        if (entry->key == NO_OBJECT) repeats += map_add(&seen, entry->value, 1) > 1;
        ObjectIndex above = weak_key(heap, entry);
        for (unsigned steps = 0; above != NO_OBJECT && above != entry->value && steps < HOLDERS_TO_CLIMB;
             steps++)
            above = heap_above(heap, COLUMN_HOLDER, above);
        pinned += above != NO_OBJECT && above == entry->value;
    }
    observe(probe->seen, SEEN_PINNED_KEYS, probe_share(pinned, probe->sample.count), NULL);
    observe(probe->seen, SEEN_REPEATS, probe_share(repeats, probe->sample.count), NULL);
    map_destroy(&seen);
}

static bool links_to_its_kind(const Heap *heap, ObjectIndex object) {
    Edges edges = heap_is_class(heap, object) ? (Edges){0} : heap_edges(heap, object);
    for (uint64_t edge = edges.first; edge < edges.end; edge++)
        if (heap_target(heap, edge) != object &&
            heap_class_index(heap, heap_target(heap, edge)) == heap_class_index(heap, object))
            return true;
    return false;
}

// A ring buffer fills a power of two of slots once and for all. A list is that full only while it is being
// enlarged, and so in a method of its holder, or if it goes on in another segment.
static bool is_full_ring(const Heap *heap, ObjectIndex array, ObjectIndex holder) {
    enum { LEAST_SLOTS = 256, TOP_FRAMES = 3 };
    Edges edges = heap_edges(heap, array);
    uint64_t filled = edges.end - edges.first;
    FailingStack stack = threads_failing_stack(heap);
    for (size_t depth = 0; depth < MIN(stack.count, TOP_FRAMES); depth++)
        if (strcmp(stack.frames[depth].class_name, heap_class(heap, holder)->name) == 0) return false;
    return filled >= LEAST_SLOTS && (filled & (filled - 1)) == 0 &&
           filled >= heap_get(heap, COLUMN_LENGTH, array) / 4 * 3 + 1 && !links_to_its_kind(heap, holder);
}

// An array is either fixed, or behind a stack or list that may lower its size and leave the slots above it
// filled.
static void probe_array(const Probe *probe) {
    Query *query = probe->query;
    const Heap *heap = query->heap;
    ObjectIndex array = probe->suspect->object, holder = heap_above(heap, COLUMN_HOLDER, array);
    if (heap_class(heap, array)->element_type != HPROF_OBJECT || holder == NO_OBJECT) return;
    // A library's array is the inside of some collection, which may well grow.
    if (suspect_seen(probe->suspect, SEEN_SITE) > 0 &&
        !probe_is_application(probe, suspect_subject(probe->suspect, SEEN_SITE))) {
        if (is_full_ring(heap, array, holder)) observe(probe->seen, SEEN_FIXED_ARRAY, 1, NULL);
        return;
    }
    FieldValues values = values_fields(query, holder, probe->arena);
    const FieldValue *size = NULL;
    for (const FieldValue *field = values.items; field < values.items + values.count; field++) {
        bool says_size = probe_is_application(probe, heap->classes.items[field->declarer].name) &&
                         probes_read_size(heap->knowledge, field->name);
        if (field->type == HPROF_INT && says_size && (!size || field->bits > size->bits)) size = field;
    }
    int64_t used = size ? values_integer(size->type, size->bits) : -2;
    Edges edges = heap_edges(heap, array);
    // Counting the filled slots, not their places, holds for ring buffers and hash tables too.
    double filled = (double)(edges.end - edges.first), stale = filled - (double)used - 1;
    double length = (double)heap_get(heap, COLUMN_LENGTH, array);
    bool is_plain = suspect_seen(probe->suspect, SEEN_SITE) > 0 || probe->suspect->lifetime == LIFETIME_FRAME;
    bool has_growing_members =
        probe->sample.count > 0 && heap_is(heap, probe->sample.items[0].value, CLASSES_STRING_BUILDER);
    if (is_plain && !has_growing_members && (size ? (double)used >= length : values_available(query)))
        observe(probe->seen, SEEN_FIXED_ARRAY, filled / (length + 1), NULL);
    // Of many small arrays, the one at hand may be odd by chance.
    if (used >= -1 && filled * LEAST_SAMPLE >= suspect_seen(probe->suspect, SEEN_CONTENTS) &&
        stale >= LEAST_SAMPLE && stale > (double)used)
        observe(probe->seen, SEEN_STALE_SLOTS, stale, probe_field_name(probe, size));
}

// Any other thread that runs the application's code, or works for a pool, may be the one that takes.
static bool may_have_consumer(const Probe *probe) {
    const Heap *heap = probe->query->heap;
    ObjectIndex owner =
        probe->chain.count > 1 ? probe->chain.steps[probe->chain.count - 2].object : NO_OBJECT;
    Edges edges = owner == NO_OBJECT ? (Edges){0} : heap_edges(heap, owner);
    size_t own_threads = 0, running = 0;
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        own_threads += heap_is(heap, heap_target(heap, edge), CLASSES_THREAD);
        running += threads_find(heap, heap_target(heap, edge)) != NO_THREAD;
    }
    if (own_threads > 0) return running > 0;
    size_t workers = 0;
    for (uint32_t i = 0; i < threads_stacks(heap)->threads.count; i++) {
        const Frame *frame = threads_telling_frame(heap, i, 0);
        workers += (frame && heap_origin(heap, frame->class_name) != ORIGIN_PLATFORM) ||
                   thread_pool(heap, i) != NO_OBJECT;
    }
    return workers > 1;
}

static void probe_queue(const Probe *probe) {
    const Heap *heap = probe->query->heap;
    ObjectIndex queue = probe->suspect->object;
    bool is_schedule = heap_is(heap, queue, CLASSES_SCHEDULE);
    observe(probe->seen, SEEN_SCHEDULE, is_schedule, NULL);
    observe(probe->seen, SEEN_FINALIZER_QUEUE, heap_is(heap, queue, CLASSES_FINAL_REFERENCE), NULL);
    bool is_blocking = heap_is(heap, queue, CLASSES_BLOCKING_QUEUE);
    if (knowledge_has_field(heap->knowledge, FIELD_POOL_QUEUE,
                            probe->chain.steps[probe->chain.count - 1].link.name))
        observe(probe->seen, SEEN_PENDING_TASKS, !is_schedule, NULL);
    else if ((is_blocking || heap_is(heap, queue, CLASSES_CONCURRENT_QUEUE)) && !may_have_consumer(probe))
        observe(probe->seen, SEEN_NO_CONSUMER, 1, NULL);
    else
        // One that no consumer can wait on serves as often as a thread-safe list.
        observe(probe->seen, SEEN_HANDOVER, is_blocking, NULL);
}

static void probe_listeners(const Probe *probe) {
    const char *contents = suspect_subject(probe->suspect, SEEN_CONTENTS), *owner = probe->suspect->owner,
               *field = strrchr(owner, '.');
    observe(probe->seen, SEEN_LISTENERS,
            (field && probe_is_application(probe, owner) && probe_finds_word(probe, WORDS_LISTENER, field)) ||
                (probe_is_application(probe, contents) &&
                 probe_finds_word(probe, WORDS_LISTENER, name_simple(contents))),
            NULL);
}

// A JDK that leaves out the stacks of virtual threads still has them in a set, whose name helps nobody.
static void probe_thread_list(const Probe *probe) {
    const Heap *heap = probe->query->heap;
    Suspect *suspect = probe->suspect;
    if (probe->sample.count > 0 && heap_is(heap, probe->sample.items[0].value, CLASSES_VIRTUAL_THREAD))
        observe(probe->seen, SEEN_VIRTUAL_MEMBERS, 1, NULL);
    if (suspect_seen(suspect, SEEN_OWNER_ORIGIN) != ORIGIN_PLATFORM) return;
    Map counts = {0};
    const char *commonest = NULL;
    for (size_t i = 0, most = 0; i < probe->sample.count; i += probe->sample.count / MEMBERS_TO_OPEN + 1) {
        ObjectIndex member = probe->sample.items[i].value;
        const char *maker =
            heap_is(heap, member, CLASSES_VIRTUAL_THREAD) ? thread_maker(heap, member, probe->arena) : NULL;
        if (!maker || map_add(&counts, map_text_key(maker), 1) <= most) continue;
        most++;
        commonest = maker;
    }
    map_destroy(&counts);
    if (!commonest) return;
    suspect->owner = commonest;
    observe(probe->seen, SEEN_THREAD_LIST, 1, NULL);
    observe(probe->seen, SEEN_OWNER_ORIGIN, heap_origin(heap, commonest), NULL);
    observe(probe->seen, SEEN_SITE, 0, NULL);
    observe(probe->seen, SEEN_HANDLE, 0, NULL);
}

void probe_contents(const Probe *probe) {
    probe_weak_keys_and_repeats(probe);
    probe_array(probe);
    probe_queue(probe);
    probe_listeners(probe);
    probe_thread_list(probe);
}
