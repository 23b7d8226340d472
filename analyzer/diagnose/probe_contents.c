// Looks at the state of a sample of what a suspect holds, for signs that the program is done with it.
#include "analyzer/diagnose/probes.h"

#include "analyzer/diagnose/pools.h"
#include "analyzer/heap/conditions.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/values.h"
#include "base/text.h"

#include <string.h>
#include <xxhash.h>

#define ENDED_WORDS                                                                                          \
    "closed cancelled canceled disposed destroyed done finished completed complete expired released "        \
    "stopped terminated invalidated shutdown dead deleted removed detached disconnected recycled ended "     \
    "aborted failed committed acknowledged acked delivered discarded retired"
#define LIVE_WORDS "open opened active alive valid running connected attached"
#define NOT_STATE_WORDS "on when if after should auto keep allow can not no un"

enum {
    LEAST_SAMPLE = 8,
    MEMBERS_TO_OPEN = 48,
    PARTS_TO_OPEN = 16, // of each member
    KEY_DEPTH = 3,
    KEY_ELEMENTS = 64,
    HOLDERS_TO_CLIMB = 8,
};

static double share(size_t part, size_t whole) {
    return whole >= LEAST_SAMPLE ? (double)part / (double)whole : 0;
}

bool probe_names_a_state(const char *field) {
    return name_has_word(field, ENDED_WORDS " " LIVE_WORDS) && !name_has_word(field, NOT_STATE_WORDS);
}

bool probe_names_a_size(const char *field) {
    return name_has_word(field, "size count top depth used sp") &&
           !name_has_word(field, "mod max batch block page chunk disk space memory bytes byte ref use");
}

static const char *field_sign(const Probe *probe, ObjectIndex object, const FieldValue *field) {
    Heap *heap = probe->heap;
    bool says_ended = name_has_word(field->name, ENDED_WORDS),
         says_live = name_has_word(field->name, LIVE_WORDS);
    bool is_state = field->type == HPROF_OBJECT && name_has_word(field->name, "state status phase");
    if (!(says_ended || says_live || is_state) || name_has_word(field->name, NOT_STATE_WORDS)) return NULL;
    const char *name = arena_format(probe->arena, "%s.%s",
                                    name_simple(heap->classes.items[field->declarer].name), field->name);
    FieldHandle handle = binding_handle(&heap->binding, field->declarer, field->field);
    ObjectIndex target = heap_follow(heap, object, &handle);
    if (field->type == HPROF_BOOLEAN || heap_is(heap, target, CLASSES_ATOMIC_BOOLEAN)) {
        bool is_set = values_number_at(heap, object, &handle, 0);
        return (is_set ? says_ended : says_live)
                   ? arena_format(probe->arena, "%s is %s", name, is_set ? "true" : "false")
                   : NULL;
    }
    // The name of an enum constant is code, not data.
    const char *constant =
        is_state && heap_is(heap, target, CLASSES_ENUM)
            ? values_string(heap, heap_reference(heap, target, FIELD_ENUM_NAME), KEY_ELEMENTS, probe->arena)
            : NULL;
    return constant && name_has_word(constant, ENDED_WORDS)
               ? arena_format(probe->arena, "%s is %s", name, constant)
               : NULL;
}

// The collection before a dump clears references. Those with a queue go when their owner next looks at it,
// which it has had every chance to do by the time that memory runs out.
static bool awaits_removal(Heap *heap, ObjectIndex reference) {
    ObjectIndex no_queue = heap_static_reference(heap, FIELD_NO_QUEUE);
    return heap_reference(heap, reference, FIELD_REFERENCE_QUEUE) != no_queue &&
           threads_failing_stack(heap).count == 0;
}

// What shows that this one object's life is over, or NULL.
static const char *sign_of_end(const Probe *probe, ObjectIndex object) {
    Heap *heap = probe->heap;
    bool is_known = false;
    for (size_t i = heap->knowledge->ended.count; i-- > 0;) {
        const EndedState *state = &heap->knowledge->ended.items[i];
        if (!heap_is(heap, object, state->classes)) continue;
        if (conditions_test(heap, object, state->when) == TRUTH_TRUE) return state->says;
        is_known = true;
    }
    if (is_known) return NULL;
    if (heap_is(heap, object, CLASSES_THREAD))
        return threads_find(heap, object) == NO_THREAD ? "their threads are not running" : NULL;
    if (heap_is(heap, object, CLASSES_REFERENCE) && !heap_is(heap, object, CLASSES_SOFT_REFERENCE))
        return heap_reference(heap, object, FIELD_REFERENT) == NO_OBJECT && !awaits_removal(heap, object)
                   ? "their referents are gone"
                   : NULL;
    FieldValues values = values_fields(heap, object, probe->arena);
    for (size_t i = 0; i < values.count; i++) {
        const char *sign = field_sign(probe, object, &values.items[i]);
        if (sign) return sign;
    }
    return NULL;
}

// A listener's state is in the object that it belongs to, so what a member alone holds is opened too.
static const char *find_sign_of_end(const Probe *probe, const Entry *entry) {
    Heap *heap = probe->heap;
    ObjectIndex parts[PARTS_TO_OPEN];
    size_t count = 0;
    if (entry->value != NO_OBJECT) parts[count++] = entry->value;
    if (entry->key != NO_OBJECT) parts[count++] = entry->key;
    for (size_t next = 0; next < count; next++) {
        ObjectIndex part = parts[next];
        if (heap_is_class(heap, part) || heap_class(heap, part)->element_type ||
            heap_is(heap, part, CLASSES_STRING))
            continue;
        const char *sign = sign_of_end(probe, part);
        if (sign) return sign;
        Edges edges =
            collection_kind(heap, heap_class_index(heap, part)) ? (Edges){0} : heap_edges(heap, part);
        for (uint64_t edge = edges.first; edge < edges.end && count < PARTS_TO_OPEN; edge++) {
            ObjectIndex target = heap_target(heap, edge);
            // A JDK object inside a member, such as a stream or a future, may have ended while the member
            // lives on.
            if (heap_slot(heap, edge) >= SLOT_FIRST && heap_above(heap, COLUMN_HOLDER, target) == part &&
                heap_origin(heap, heap_class(heap, target)->name) != ORIGIN_PLATFORM &&
                heap_class_index(heap, target) != heap_class_index(heap, part))
                parts[count++] = target;
        }
    }
    return NULL;
}

static void probe_ended(const Probe *probe) {
    size_t opened = 0, ended = 0, periodic = 0;
    const char *sign = NULL;
    for (size_t i = 0; i < probe->sample.count; i += probe->sample.count / MEMBERS_TO_OPEN + 1, opened++) {
        const Entry *entry = &probe->sample.items[i];
        const char *found = find_sign_of_end(probe, entry);
        ended += found != NULL;
        if (found) sign = found;
        periodic += !found && values_number(probe->heap, entry->value, FIELD_TASK_PERIOD, 0) != 0;
    }
    facts_set(probe->facts, FACT_DEAD, share(ended, opened), sign);
    facts_set(probe->facts, FACT_PERIODIC_TASKS, share(periodic, opened), NULL);
}

// Equal for objects with equal contents. It recurses no deeper than `depth`, below which identity stands in.
static uint64_t hash_contents(const Probe *probe, ObjectIndex object, unsigned depth) {
    Heap *heap = probe->heap;
    if (object == NO_OBJECT || depth == 0 || heap_is_class(heap, object)) return object;
    uint64_t hash = heap_class_index(heap, object), length = heap_get(heap, COLUMN_LENGTH, object);
    HprofType type = heap_class(heap, object)->element_type;
    if (type && type != HPROF_OBJECT) {
        const uint8_t *bytes =
            length <= (uint64_t)KEY_ELEMENTS * KEY_ELEMENTS ? values_elements(heap, object, 0, length) : NULL;
        return bytes ? XXH3_64bits_withSeed(bytes, length * HPROF_TYPES[type].bytes, hash) : object;
    }
    Edges edges = heap_edges(heap, object);
    if (edges.end - edges.first > PARTS_TO_OPEN) return object;
    bool is_string = heap_is(heap, object, CLASSES_STRING);
    FieldValues values = is_string ? (FieldValues){0} : values_fields(heap, object, probe->arena);
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i].type != HPROF_OBJECT)
            hash = XXH3_64bits_withSeed(&values.items[i].bits, sizeof(uint64_t), hash);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        uint64_t part[] = {heap_slot(heap, edge),
                           hash_contents(probe, heap_target(heap, edge), depth - !is_string)};
        hash = XXH3_64bits_withSeed(part, sizeof part, hash);
    }
    return hash;
}

// The key of a hashed map or set, or NO_OBJECT. A redacted dump has lost the hash, and its keys all look
// alike.
static ObjectIndex hashed_key(Heap *heap, const Entry *entry) {
    ObjectIndex key = heap_class(heap, entry->node)->element_type
                          ? NO_OBJECT
                          : heap_reference(heap, entry->node, FIELD_NODE_KEY);
    return key != NO_OBJECT && values_number(heap, entry->node, FIELD_NODE_HASH, 0) != 0 ? key : NO_OBJECT;
}

static void probe_keys(const Probe *probe) {
    Heap *heap = probe->heap;
    Map seen = {0};
    size_t keys = 0, duplicates = 0;
    const char *key_class = NULL;
    for (const Entry *entry = probe->sample.items; entry < probe->sample.items + probe->sample.count;
         entry++) {
        ObjectIndex key = hashed_key(heap, entry);
        if (key == NO_OBJECT) continue;
        const Class *klass = heap_class(heap, key);
        if (klass->element_type ||
            text_has_word("java.lang.StringBuilder java.lang.StringBuffer", klass->name)) {
            facts_set(probe->facts, FACT_IDENTITY_KEYS, 1, klass->name);
        } else if (!collection_kind(heap, heap_class_index(heap, key)) &&
                   (heap_origin(heap, klass->name) == ORIGIN_PLATFORM || klass->fields.count == 0)) {
            break;
        }
        key_class = klass->name;
        keys++;
        duplicates += map_add(&seen, hash_contents(probe, key, KEY_DEPTH), 1) > 1;
    }
    facts_set(probe->facts, FACT_DUPLICATE_KEYS, share(duplicates, keys), key_class);
    map_destroy(&seen);
}

static void probe_weak_keys_and_repeats(const Probe *probe) {
    Heap *heap = probe->heap;
    Map seen = {0};
    size_t pinned = 0, repeats = 0;
    for (const Entry *entry = probe->sample.items; entry < probe->sample.items + probe->sample.count;
         entry++) {
        if (entry->key == NO_OBJECT) repeats += map_add(&seen, entry->value, 1) > 1;
        ObjectIndex above = heap_is(heap, entry->node, CLASSES_REFERENCE) ? entry->key : NO_OBJECT;
        for (unsigned steps = 0; above != NO_OBJECT && above != entry->value && steps < HOLDERS_TO_CLIMB;
             steps++)
            above = heap_above(heap, COLUMN_HOLDER, above);
        pinned += above != NO_OBJECT && above == entry->value;
    }
    facts_set(probe->facts, FACT_PINNED_KEYS, share(pinned, probe->sample.count), NULL);
    facts_set(probe->facts, FACT_REPEATS, share(repeats, probe->sample.count), NULL);
    map_destroy(&seen);
}

// An array is either fixed, or behind a stack or list that may lower its size and leave the slots above it
// filled.
static void probe_array(const Probe *probe) {
    Heap *heap = probe->heap;
    ObjectIndex array = probe->suspect->object, holder = heap_above(heap, COLUMN_HOLDER, array);
    if (heap_class(heap, array)->element_type != HPROF_OBJECT || holder == NO_OBJECT) return;
    FieldValues values = values_fields(heap, holder, probe->arena);
    const FieldValue *size = NULL;
    for (const FieldValue *field = values.items; field < values.items + values.count; field++) {
        bool says_size = probe_names_a_size(field->name);
        if (field->type == HPROF_INT && says_size && (!size || field->bits > size->bits)) size = field;
    }
    int64_t used = size ? values_integer(size->type, size->bits) : -2;
    Edges edges = heap_edges(heap, array);
    // Counting the filled slots, not their places, holds for ring buffers and hash tables too.
    double filled = (double)(edges.end - edges.first), stale = filled - (double)used - 1;
    double length = (double)heap_get(heap, COLUMN_LENGTH, array);
    bool is_plain = heap_origin(heap, probe->suspect->facts.of[FACT_SITE].subject) == ORIGIN_APPLICATION ||
                    probe->suspect->tenure == TENURE_FRAME;
    if (is_plain && (!size || (double)used >= length))
        facts_set(probe->facts, FACT_FIXED_ARRAY, filled / (length + 1), NULL);
    // The JDK clears its slots. A count beside one of its arrays, as in a sort, is of something else.
    if (size && heap_origin(heap, heap->classes.items[size->declarer].name) == ORIGIN_PLATFORM) return;
    // Of many small arrays, the one at hand may be odd by chance.
    if (used >= -1 && filled * LEAST_SAMPLE >= suspect_fact(probe->suspect, FACT_CONTENTS) &&
        stale >= LEAST_SAMPLE && stale > (double)used)
        facts_set(probe->facts, FACT_STALE_SLOTS, stale,
                  arena_format(probe->arena, "%s.%s", heap->classes.items[size->declarer].name, size->name));
}

// Any other thread that runs the application's code, or works for a pool, may be the one that takes.
static bool may_have_consumer(const Probe *probe) {
    Heap *heap = probe->heap;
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
                   pools_of_thread(heap, i) != NO_OBJECT;
    }
    return workers > 1;
}

static void probe_queue(const Probe *probe) {
    const char *name = heap_class(probe->heap, probe->suspect->object)->name;
    if (collection_kind(probe->heap, heap_class_index(probe->heap, probe->suspect->object)) !=
            COLLECTION_QUEUE ||
        !text_starts_with(name, "java.util.concurrent.") || strstr(name, "Delay"))
        return;
    bool is_work_queue = strcmp(probe->chain.steps[probe->chain.count - 1].link.name,
                                "java.util.concurrent.ThreadPoolExecutor.workQueue") == 0;
    if (is_work_queue)
        facts_set(probe->facts, FACT_PENDING_TASKS, 1, NULL);
    else if (!may_have_consumer(probe))
        facts_set(probe->facts, FACT_NO_CONSUMER, 1, NULL);
    // One that no consumer can wait on serves as often as a thread-safe list.
    else if (!strstr(name, "ConcurrentLinked"))
        facts_set(probe->facts, FACT_HANDOVER, 1, NULL);
}

void probe_contents(const Probe *probe) {
    probe_ended(probe);
    probe_keys(probe);
    probe_weak_keys_and_repeats(probe);
    probe_array(probe);
    probe_queue(probe);
}
