// Holds a suspect against the packs' known causes.
#include "analyzer/diagnose/probe.h"

#include "analyzer/diagnose/thread_groups.h"
#include "analyzer/heap/conditions.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"

#include <string.h>

enum { MEMBERS_TESTED = 16, MOST_USERS = 1000 };

static bool leads_through(const Probe *probe, ClassSet classes) {
    for (size_t i = 0; i < probe->chain.count; i++)
        if (heap_is(probe->query->heap, probe->chain.steps[i].object, classes)) return true;
    return false;
}

// Of a group of like objects, the object is itself a member.
static bool has_members(const Probe *probe, ClassSet classes) {
    size_t alike = 0;
    for (const Entry *entry = probe->sample.items; entry < probe->sample.items + probe->sample.count; entry++)
        alike += heap_is(probe->query->heap, entry->value, classes) ||
                 heap_is(probe->query->heap, entry->key, classes);
    return 2 * alike > probe->sample.count || heap_is(probe->query->heap, probe->suspect->object, classes);
}

static bool members_have(const Probe *probe, ClassSet classes) {
    const Heap *heap = probe->query->heap;
    size_t having = 0;
    for (size_t i = 0; i < probe->sample.count; i++) {
        ObjectIndex member = probe->sample.items[i].value;
        Edges edges = member == NO_OBJECT || heap_class(heap, member)->element_type
                          ? (Edges){0}
                          : heap_edges(heap, member);
        while (edges.first < edges.end && !heap_is(heap, heap_target(heap, edges.first), classes))
            edges.first++;
        having += edges.first < edges.end;
    }
    return 2 * having > probe->sample.count || has_members(probe, classes);
}

// A registry is on the chain to all that its members refer to, but is only to blame for its own size.
static bool lies_at(const Probe *probe, FieldSet fields) {
    const Heap *heap = probe->query->heap;
    for (size_t i = probe->chain.count; i-- > 0;) {
        const Step *step = &probe->chain.steps[i];
        ClassIndex klass = heap_class_index(heap, step->object);
        if (klass != heap_class_index(heap, probe->suspect->object) && !collection_kind(heap, klass) &&
            !heap_class(heap, step->object)->element_type &&
            collection_wrapped(heap, step->object) == NO_OBJECT)
            return false;
        if (knowledge_has_field(heap->knowledge, fields, step->link.name)) return true;
    }
    return false;
}

// The stack of the thread whose work it is, or else of the one that ran out of memory.
static bool has_frame(const Probe *probe, MethodSet methods) {
    const Heap *heap = probe->query->heap;
    bool is_own =
        probe->suspect->lifetime == LIFETIME_FRAME || suspect_seen(probe->suspect, SEEN_THREAD_GROUP) > 0;
    uint32_t thread = is_own ? threads_find(heap, probe->chain.steps[0].object) : NO_THREAD;
    FailingStack stack = thread == NO_THREAD
                             ? threads_failing_stack(heap)
                             : (FailingStack){stacks_frame(threads_stacks(heap), thread, 0),
                                              threads_stacks(heap)->threads.items[thread].frame_count};
    for (size_t i = 0; i < stack.count; i++)
        if (frame_is(heap, &stack.frames[i], methods)) return true;
    return false;
}

static bool are_threads_named(const Probe *probe, const char *start) {
    const Heap *heap = probe->query->heap;
    uint32_t thread = threads_find(heap, probe->suspect->object);
    return suspect_seen(probe->suspect, SEEN_THREAD_GROUP) > 0 && thread != NO_THREAD &&
           strncmp(threads_list(heap)->items[thread].name, start, strlen(start)) == 0;
}

// The object with that field which refers to the container's holder, as an IndexWriter does to its directory.
// This reads every reference, so a row asks for it by name.
static ObjectIndex find_user(const Probe *probe, FieldSet field) {
    const Heap *heap = probe->query->heap;
    if (probe->chain.count < 2) return NO_OBJECT;
    ObjectIndex holder = probe->chain.steps[probe->chain.count - 2].object, user = NO_OBJECT;
    Incoming incoming = search_incoming(probe->query, holder, MOST_USERS);
    for (size_t i = 0; i < incoming.first.count; i++) {
        ObjectIndex source = heap_edge_source(heap, incoming.first.items[i]);
        if (heap_reference(heap, source, field) == holder) user = source;
    }
    free(incoming.first.items);
    return user;
}

// A test is of the nearest object that has its first field: the container, an object up its chain, or most of
// its members.
static bool holds(const Probe *probe, const Condition *condition) {
    Query *query = probe->query;
    const Heap *heap = query->heap;
    ObjectIndex inner = probe->suspect->object;
    for (unsigned depth = 0; depth < MOST_WRAPPERS && inner != NO_OBJECT;
         depth++, inner = collection_wrapped(heap, inner))
        if (path_starts_at(heap, inner, condition->path))
            return condition_test(query, inner, condition) == TRUTH_TRUE;
    size_t tested = 0, held = 0;
    for (size_t i = 0; i < probe->sample.count; i += probe->sample.count / MEMBERS_TESTED + 1) {
        Entry entry = probe->sample.items[i];
        ObjectIndex member = path_starts_at(heap, entry.value, condition->path) ? entry.value : entry.key;
        if (!path_starts_at(heap, member, condition->path)) continue;
        tested++;
        held += condition_test(query, member, condition) == TRUTH_TRUE;
    }
    if (tested > 0) return 2 * held > tested;
    for (size_t i = probe->chain.count; i-- > 0;)
        if (path_starts_at(heap, probe->chain.steps[i].object, condition->path))
            return condition_test(query, probe->chain.steps[i].object, condition) == TRUTH_TRUE;
    return false;
}

static bool applies(const Probe *probe, const KnownCause *cause) {
    const Suspect *suspect = probe->suspect;
    bool is_alike = (cause->area == 0 || cause->area - 1 == suspect->area) &&
                    suspect_members(suspect) >= cause->least &&
                    (!cause->is_in_call || suspect->lifetime == LIFETIME_FRAME) &&
                    (!cause->threads || are_threads_named(probe, cause->threads)) &&
                    (!cause->held_by || probe_is_held_by(probe, cause->held_by)) &&
                    (!cause->at || lies_at(probe, cause->at)) &&
                    (!cause->members_have || members_have(probe, cause->members_have)) &&
                    (!cause->through || leads_through(probe, cause->through)) &&
                    (!cause->members || has_members(probe, cause->members)) &&
                    (!cause->frames || has_frame(probe, cause->frames));
    if (is_alike && cause->used_by) {
        ObjectIndex user = find_user(probe, cause->used_by);
        return user != NO_OBJECT && conditions_test(probe->query, user, cause->when) == TRUTH_TRUE;
    }
    for (uint32_t i = 0; is_alike && i < cause->when.count; i++)
        is_alike = holds(probe, &cause->when.items[i]);
    return is_alike;
}

// The last row that applies says what it means. Earlier ones may still give the advice that it lacks.
void probe_causes(const Probe *probe) {
    const Knowledge *knowledge = probe->query->heap->knowledge;
    Observations *seen = probe->seen;
    const KnownCause *meaning = NULL;
    const char *if_leak = NULL, *if_needed = NULL;
    for (size_t i = knowledge->causes.count; i-- > 0;) {
        const KnownCause *cause = &knowledge->causes.items[i];
        if (!applies(probe, cause)) continue;
        if (!meaning && cause->means != MEANS_NOTHING) meaning = cause;
        if (!if_leak) if_leak = cause->if_leak;
        if (!if_needed) if_needed = cause->if_overflow;
    }
    bool is_leak = meaning && meaning->means != MEANS_NEEDED;
    double weight = !meaning ? 0 : meaning->means == MEANS_UNBOUNDED ? 0.5 : 1 + meaning->is_sure;
    observe(seen, SEEN_CAUSE_LEAK, is_leak ? weight : 0, is_leak ? meaning->says : NULL);
    observe(seen, SEEN_CAUSE_NEEDED, is_leak ? 0 : weight, meaning && !is_leak ? meaning->says : NULL);
    if (if_leak) observe(seen, SEEN_FIX_IF_LEAK, 1, if_leak);
    // The bound's own advice names the setting that was found.
    if (if_needed && !seen->of[SEEN_FIX_IF_NEEDED].is_known) observe(seen, SEEN_FIX_IF_NEEDED, 1, if_needed);
}
