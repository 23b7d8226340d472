// Looks for members of a suspect that equal each other: keys that lookups have missed, and rows that were
// added again.
#include "analyzer/diagnose/probe.h"

#include "analyzer/heap/names.h"
#include "hprof/redacted.h"

#include <xxhash.h>

enum { KEY_DEPTH = 3, KEY_ELEMENTS = 64, KEY_PARTS = 16 };

// Equal for objects with equal contents. It recurses no deeper than `depth`, below which identity stands in.
// With `is_own_only`, it also does for whatever is charged to something else.
static uint64_t hash_contents(const Probe *probe, ObjectIndex object, unsigned depth, bool is_own_only) {
    Query *query = probe->query;
    const Heap *heap = query->heap;
    if (object == NO_OBJECT || depth == 0 || heap_is_class(heap, object)) return object;
    uint64_t hash = heap_class_index(heap, object), length = heap_get(heap, COLUMN_LENGTH, object);
    HprofType type = heap_class(heap, object)->element_type;
    if (type && type != HPROF_OBJECT) {
        const uint8_t *bytes = length <= (uint64_t)KEY_ELEMENTS * KEY_ELEMENTS
                                   ? values_elements(query, object, 0, length)
                                   : NULL;
        return bytes ? XXH3_64bits_withSeed(bytes, length * HPROF_TYPES[type].bytes, hash) : object;
    }
    Edges edges = heap_edges(heap, object);
    if (edges.end - edges.first > KEY_PARTS) return object;
    bool is_string = heap_is(heap, object, CLASSES_STRING);
    FieldValues values = is_string ? (FieldValues){0} : values_fields(query, object, probe->arena);
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i].type != HPROF_OBJECT)
            hash = XXH3_64bits_withSeed(&values.items[i].bits, sizeof(uint64_t), hash);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        ObjectIndex target = heap_target(heap, edge);
        bool is_shared = is_own_only && heap_above(heap, COLUMN_HOLDER, target) != object;
        uint64_t part[] = {heap_slot(heap, edge),
                           hash_contents(probe, target, is_shared ? 0 : depth - !is_string, is_own_only)};
        hash = XXH3_64bits_withSeed(part, sizeof part, hash);
    }
    return hash;
}

// The key of a hashed map or set, or NO_OBJECT. A redacted dump has lost the hash, and its keys all look
// alike.
static ObjectIndex hashed_key(Query *query, const Entry *entry) {
    ObjectIndex key = heap_class(query->heap, entry->node)->element_type
                          ? NO_OBJECT
                          : heap_reference(query->heap, entry->node, FIELD_NODE_KEY);
    return key != NO_OBJECT && values_number(query, entry->node, FIELD_NODE_HASH, 0) != 0 ? key : NO_OBJECT;
}

static void probe_keys(const Probe *probe) {
    Query *query = probe->query;
    const Heap *heap = query->heap;
    if (!values_available(query)) return;
    observe(probe->seen, SEEN_IDENTITY_KEYS, 0, NULL);
    Map seen = {0};
    size_t keys = 0, duplicates = 0;
    const char *key_class = NULL;
    for (const Entry *entry = probe->sample.items; entry < probe->sample.items + probe->sample.count;
         entry++) {
        ObjectIndex key = hashed_key(query, entry);
        if (key == NO_OBJECT) continue;
        const Class *klass = heap_class(heap, key);
        if (klass->element_type || heap_is(heap, key, CLASSES_STRING_BUILDER)) {
            observe(probe->seen, SEEN_IDENTITY_KEYS, 1, klass->name);
        } else if (!collection_kind(heap, heap_class_index(heap, key)) &&
                   (heap_origin(heap, klass->name) == ORIGIN_PLATFORM || klass->fields.count == 0 ||
                    name_lambda_part(klass->name))) {
            break;
        }
        key_class = klass->name;
        keys++;
        // A key that the program has elsewhere too can be looked up by its identity.
        bool is_lost = heap_above(heap, COLUMN_DOMINATOR, key) == entry->node;
        duplicates += map_add(&seen, hash_contents(probe, key, is_lost ? KEY_DEPTH : 0, false), 1) > 1;
    }
    observe(probe->seen, SEEN_DUPLICATE_KEYS, probe_share(duplicates, keys), key_class);
    map_destroy(&seen);
}

// A loop that fetches the same page for ever fills its list with copies of that page's rows. Only the
// application's own small records are compared, since strings and arrays are often equal by nature. So is all
// that was redacted.
static void probe_copies(const Probe *probe) {
    enum { LEAST_ELEMENTS = 2000, MOST_BYTES = 4096, DEPTH = 6 };
    const Suspect *suspect = probe->suspect;
    if (suspect->lifetime != LIFETIME_FRAME || !suspect_is_in_a_call(suspect) ||
        suspect_seen(suspect, SEEN_SIZE) < LEAST_ELEMENTS ||
        (double)suspect->bytes > MOST_BYTES * suspect_members(suspect) ||
        !probe_is_application(probe, suspect_subject(suspect, SEEN_CONTENTS)) ||
        !values_available(probe->query) || hprof_has_redacted_mark(&probe->query->window))
        return;
    Map seen = {0};
    size_t copies = 0;
    for (const Entry *entry = probe->sample.items; entry < probe->sample.items + probe->sample.count; entry++)
        if (entry->key == NO_OBJECT && entry->value != NO_OBJECT)
            copies += map_add(&seen, hash_contents(probe, entry->value, DEPTH, true), 1) > 1;
    // A few kinds of blank objects are no page.
    observe(probe->seen, SEEN_COPIES,
            seen.count >= LEAST_SAMPLE ? probe_share(copies, probe->sample.count) : 0, NULL);
    map_destroy(&seen);
}

void probe_equals(const Probe *probe) {
    probe_keys(probe);
    probe_copies(probe);
}
