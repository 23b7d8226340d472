#include "analyzer/redact/keep.h"

#include "analyzer/diagnose/gather.h"
#include "analyzer/diagnose/probes.h"
#include "analyzer/heap/application.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/thread_names.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/values.h"
#include "analyzer/heap/vars.h"
#include "analyzer/ownership/chain.h"

#include <string.h>

enum { NEIGHBOURS = 8, LONGEST_TEXT = 2000, MOST_PROPERTIES = 10000 };

static void note(Keep *keep, Map *map, ObjectIndex object) {
    if (object != NO_OBJECT) map_put(map, heap_get(keep->query->heap, COLUMN_ADDRESS, object), 1);
}

// ---- Texts

KeptBytes keep_bytes(const Keep *keep, HprofId array) {
    uint64_t range = map_get(&keep->texts, array);
    return range == MAP_MISSING ? (KeptBytes){0} : (KeptBytes){(uint32_t)(range >> 32), (uint32_t)range};
}

// Keeps so many UTF-16 units of a String or a char[], after the first `skipped`. Up to JDK 6 a string may be
// a slice of a longer array, of which the rest is not its own.
static void keep_units(Keep *keep, ObjectIndex string, uint64_t skipped, uint64_t units) {
    Query *query = keep->query;
    const Heap *heap = query->heap;
    ObjectIndex array =
        heap_is(heap, string, CLASSES_STRING) ? heap_reference(heap, string, FIELD_STRING_VALUE) : string;
    if (array == NO_OBJECT || units == 0) return;
    int64_t offset = values_number(query, string, FIELD_STRING_OFFSET, -1);
    if (offset >= 0) units = MIN(units, (uint64_t)values_number(query, string, FIELD_STRING_COUNT, 0));
    bool is_wide = heap_class(heap, array)->element_type == HPROF_CHAR ||
                   values_number(query, string, FIELD_STRING_CODER, 0) == 1;
    uint64_t first = ((uint64_t)MAX(offset, 0) + skipped) << is_wide, end = first + (units << is_wide);
    HprofId address = heap_get(heap, COLUMN_ADDRESS, array);
    if (end < UINT32_MAX && end > keep_bytes(keep, address).end)
        map_put(&keep->texts, address, first << 32 | end);
}

static void keep_string(Keep *keep, ObjectIndex string) {
    keep_units(keep, string, 0, LONGEST_TEXT);
}

// How many UTF-16 units so many bytes of UTF-8 are.
static uint64_t count_units(const char *text, size_t length) {
    uint64_t units = 0;
    for (const uint8_t *byte = (const uint8_t *)text; byte < (const uint8_t *)text + length; byte++)
        units += ((*byte & 0xC0) != 0x80) + (*byte >= 0xF0);
    return units;
}

static void keep_thread_names(Keep *keep) {
    const Heap *heap = keep->query->heap;
    const Threads *threads = threads_list(heap);
    for (const Thread *thread = threads->items; thread < threads->items + threads->count; thread++) {
        ObjectIndex name = heap_reference(heap, thread->object, FIELD_THREAD_NAME);
        const char *text = values_string(keep->query, name, THREAD_NAME_CHARACTERS, &keep->arena);
        if (text)
            keep_units(keep, name, 0, count_units(text, thread_name_safe_length(heap->knowledge, text)));
    }
}

// The names of enum constants and of Vars are code.
static void keep_enum_name(void *context, ObjectIndex constant) {
    Keep *keep = context;
    keep_string(keep, heap_reference(keep->query->heap, constant, FIELD_ENUM_NAME));
}

static void keep_var_name(void *context, ObjectIndex var) {
    Keep *keep = context;
    keep_string(keep, var_name_string(keep->query->heap, var, FIELD_VAR_NAMESPACE));
    keep_string(keep, var_name_string(keep->query->heap, var, FIELD_VAR_NAME));
}

// Of the path that classes came from, only the little that tells the application's folder from a library's
// jar.
static void keep_folder_sign(void *context, ObjectIndex domain) {
    Keep *keep = context;
    ObjectIndex path = application_code_path(keep->query->heap, domain);
    const char *text = values_string(keep->query, path, LONGEST_TEXT, &keep->arena);
    size_t length;
    const char *sign = text ? application_folder_sign(keep->query->heap->knowledge, text, &length) : NULL;
    if (sign) keep_units(keep, path, count_units(text, (size_t)(sign - text)), count_units(sign, length));
}

static void visit_all(Keep *keep, ClassSet classes, ObjectVisitor *visit) {
    search_visit_instances(keep->query, search_subclasses(keep->query->heap, classes, &keep->arena),
                           UINT64_MAX, visit, keep);
}

// An application may add its own words to a message of the JVM's.
static void keep_error_message(void *context, ObjectIndex error) {
    Keep *keep = context;
    ObjectIndex message = heap_reference(keep->query->heap, error, FIELD_ERROR_MESSAGE);
    const char *text = values_string(keep->query, message, LONGEST_TEXT, &keep->arena);
    size_t length;
    if (text && knowledge_error(keep->query->heap->knowledge, text, &length))
        keep_units(keep, message, 0, count_units(text, length));
}

static void keep_properties(Keep *keep, FieldSet field) {
    Query *query = keep->query;
    const Heap *heap = query->heap;
    ObjectIndex properties = heap_static_reference(heap, field);
    Entries entries =
        properties == NO_OBJECT ? (Entries){0} : collection_entries(query, properties, MOST_PROPERTIES);
    for (size_t i = 0; i < entries.count; i++) {
        const char *text = values_string(query, entries.items[i].key, LONGEST_TEXT, &keep->arena);
        if (!text || !knowledge_has_word(heap->knowledge, WORDS_JVM_PROPERTIES, text)) continue;
        keep_string(keep, entries.items[i].key);
        keep_string(keep, entries.items[i].value);
    }
    free(entries.items);
}

// ---- What the verdict guesses from names

static uint64_t name_key(const Heap *heap, ClassIndex declarer, const char *field) {
    Arena arena = {0};
    uint64_t key = map_text_key(arena_format(&arena, "%s.%s", heap->classes.items[declarer].name, field));
    arena_destroy(&arena);
    return key;
}

static bool is_state_flag(const Heap *heap, ClassIndex declarer, const Field *field, bool is_static) {
    return !is_static && heap_origin(heap, heap->classes.items[declarer].name) == ORIGIN_APPLICATION &&
           probes_read_state(heap->knowledge, field->name);
}

// All that redaction knows of the verdict's facts is here.
static void cite_fields(Keep *keep, const Suspect *suspect) {
    static const ObservationId CITING[] = {SEEN_BOUND, SEEN_BOUND_PASSED, SEEN_KNOWN_COUNT,
                                           SEEN_ROUND_NUMBER};
    const Heap *heap = keep->query->heap;
    for (size_t i = 0; i < COUNT_OF(CITING); i++)
        if (suspect_seen(suspect, CITING[i]) > 0)
            map_put(&keep->cited, map_text_key(suspect_subject(suspect, CITING[i])), 1);
    // Blanked, the count beside an array would say that all its elements are stale.
    ObjectIndex holder = heap_class(heap, suspect->object)->element_type == HPROF_OBJECT
                             ? heap_above(heap, COLUMN_HOLDER, suspect->object)
                             : NO_OBJECT;
    FieldValues fields =
        holder == NO_OBJECT ? (FieldValues){0} : values_fields(keep->query, holder, &keep->arena);
    for (const FieldValue *field = fields.items; field < fields.items + fields.count; field++)
        if (field->type == HPROF_INT && probes_read_size(heap->knowledge, field->name))
            map_put(&keep->cited, name_key(heap, field->declarer, field->name), 1);
}

// Blank keys all look alike, so the verdict compares only those whose nodes have a hash. Where they were
// alike before, the nodes get a hash of 1, and the copy still shows a missing equals().
static void note_equal_keys(Keep *keep, const Suspect *suspect) {
    enum { MOST_NODES = 100000 };
    if (suspect_seen(suspect, SEEN_DUPLICATE_KEYS) < 0.9) return;
    Entries entries = collection_sample(keep->query, suspect->object, MOST_NODES);
    for (size_t i = 0; i < entries.count; i++) note(keep, &keep->equal_keys, entries.items[i].node);
    free(entries.items);
}

static void note_neighbours(Keep *keep, ObjectIndex object) {
    Chain chain = chain_find(keep->query, object, COLUMN_HOLDER, false, &keep->arena);
    for (size_t i = chain.count - MIN(chain.count, NEIGHBOURS); i < chain.count; i++)
        note(keep, &keep->neighbours, chain.steps[i].object);
    for (unsigned depth = 0;
         depth < NEIGHBOURS && (object = collection_wrapped(keep->query->heap, object)) != NO_OBJECT; depth++)
        note(keep, &keep->neighbours, object);
}

static void keep_evidence(Keep *keep) {
    Findings findings = gather_findings(keep->query);
    for (size_t i = 0; i < findings.suspects.count; i++) {
        cite_fields(keep, &findings.suspects.items[i]);
        note_equal_keys(keep, &findings.suspects.items[i]);
        note_neighbours(keep, findings.suspects.items[i].object);
    }
    findings_destroy(&findings);
}

// ---- Fields

typedef enum { UNNAMED, NAMED_AS_STRUCTURE, NAMED_AS_VALUE } Naming;

// A row that reads the number in one box must not keep those in all boxes, so a term for a value prevails.
static Naming naming_of(const Heap *heap, ClassIndex declarer, const Field *field) {
    const Traits *traits = heap->binding.of_class[declarer].traits;
    Naming naming = UNNAMED;
    for (uint32_t i = 0; traits && traits->klass == declarer && i < traits->field_count; i++) {
        FieldSet set = traits->fields[i].set;
        bool is_structure = knowledge_is_structure(heap->knowledge, set);
        if ((is_structure || set < FIELD_TERM_COUNT) &&
            binding_has_field(&heap->binding, set, declarer, field))
            naming = MAX(naming, is_structure ? NAMED_AS_STRUCTURE : NAMED_AS_VALUE);
    }
    return naming;
}

KeepScope keep_field(Keep *keep, ClassIndex declarer, const Field *field, bool is_static) {
    const Heap *heap = keep->query->heap;
    Naming naming = naming_of(heap, declarer, field);
    if (naming == NAMED_AS_STRUCTURE) return KEEP_EVERYWHERE;
    if (naming == NAMED_AS_VALUE || field->type == HPROF_OBJECT) return KEEP_NOWHERE;
    if (is_static && binding_is(&heap->binding, declarer, CLASSES_LAYOUT_CONSTANTS)) return KEEP_EVERYWHERE;
    if (field->type == HPROF_BOOLEAN && is_state_flag(keep->query->heap, declarer, field, is_static))
        return KEEP_EVERYWHERE;
    return keep->cited.count > 0 && map_has(&keep->cited, name_key(heap, declarer, field->name))
               ? KEEP_NEAR_SUSPECTS
               : KEEP_NOWHERE;
}

// ---- Numbers in boxes

// A reference field whose box or atomic is kept.
typedef struct NumberField {
    FieldHandle handle;
    bool is_structure; // or else only a flag counts
    const struct NumberField *next;
} NumberField;

typedef struct {
    Keep *keep;
    const NumberField **of_class; // those that it declares
} NumberSearch;

static const NumberField *find_number_fields(Keep *keep, ClassIndex declarer, bool is_static) {
    const Class *klass = &keep->query->heap->classes.items[declarer];
    Fields fields = is_static ? klass->statics : klass->fields;
    const NumberField *found = NULL;
    for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
        if (field->type != HPROF_OBJECT) continue;
        bool is_structure = naming_of(keep->query->heap, declarer, field) == NAMED_AS_STRUCTURE;
        if (!is_structure && !is_state_flag(keep->query->heap, declarer, field, is_static)) continue;
        NumberField number = {binding_handle(&keep->query->heap->binding, declarer, field), is_structure,
                              found};
        found = arena_copy(&keep->arena, &number, 1, sizeof number);
    }
    return found;
}

static void note_numbers(Keep *keep, ObjectIndex object, const NumberField *field) {
    for (; field; field = field->next) {
        ObjectIndex box = heap_follow(keep->query->heap, object, &field->handle);
        if ((field->is_structure && heap_is(keep->query->heap, box, CLASSES_BOX)) ||
            heap_is(keep->query->heap, box, CLASSES_ATOMIC_BOOLEAN))
            note(keep, &keep->numbers, box);
    }
}

static void note_numbers_of_instance(void *context, ObjectIndex object) {
    const NumberSearch *search = context;
    const Heap *heap = search->keep->query->heap;
    for (ClassIndex at = heap_class_index(heap, object); at != NO_CLASS; at = heap->classes.items[at].super)
        note_numbers(search->keep, object, search->of_class[at]);
}

static void keep_numbers(Keep *keep) {
    const Heap *heap = keep->query->heap;
    NumberSearch search = {keep, arena_new(&keep->arena, heap->classes.count, sizeof(NumberField *))};
    bool *has_numbers = arena_new(&keep->arena, heap->classes.count, sizeof *has_numbers);
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        note_numbers(keep, i, find_number_fields(keep, i, true));
        search.of_class[i] = find_number_fields(keep, i, false);
        has_numbers[i] = search.of_class[i];
    }
    search_add_subclasses(heap, has_numbers);
    search_visit_instances(keep->query, has_numbers, UINT64_MAX, note_numbers_of_instance, &search);
}

Keep keep_decide(Query *query) {
    Keep keep = {.query = query};
    keep_thread_names(&keep);
    visit_all(&keep, CLASSES_ENUM, keep_enum_name);
    visit_all(&keep, CLASSES_VAR, keep_var_name);
    visit_all(&keep, CLASSES_PROTECTION_DOMAIN, keep_folder_sign);
    visit_all(&keep, CLASSES_OUT_OF_MEMORY_ERROR, keep_error_message);
    keep_properties(&keep, FIELD_SYSTEM_PROPERTIES);
    keep_properties(&keep, FIELD_SAVED_PROPERTIES);
    keep_evidence(&keep);
    keep_numbers(&keep);
    return keep;
}

void keep_destroy(Keep *keep) {
    Map *maps[] = {&keep->texts, &keep->numbers, &keep->neighbours, &keep->equal_keys, &keep->cited};
    for (size_t i = 0; i < COUNT_OF(maps); i++) map_destroy(maps[i]);
    arena_destroy(&keep->arena);
}
