#include "analyzer/redact/keep.h"

#include "analyzer/diagnose/probes.h"
#include "analyzer/diagnose/resources.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/values.h"
#include "base/text.h"

#include <string.h>

enum { NEIGHBOURS = 8, LONGEST_TEXT = 200, MOST_PROPERTIES = 10000 };

// The JDK's fields that give sizes, layouts and states, besides the collections' own. "*" is all statics.
static const struct {
    const char *class_names, *fields;
} STRUCTURE[] = {
    {"jdk.internal.misc.Unsafe sun.misc.Unsafe jdk.internal.misc.UnsafeConstants java.lang.StringUTF16", "*"},
    {"jdk.internal.misc.VM sun.misc.VM", "directMemory"},
    {"java.nio.Bits", "TOTAL_CAPACITY totalCapacity"},
    {"java.nio.Buffer", "capacity"},
    {"java.lang.String", "coder offset count"},
    {"java.lang.Enum", "ordinal"},
    {"java.lang.Thread java.lang.Thread$FieldHolder", "daemon priority threadStatus"},
    {"jdk.internal.vm.StackChunk", "size"},
    {"java.util.LinkedHashMap", "accessOrder"},
    {"java.util.concurrent.ConcurrentHashMap$CounterCell", "value"},
    {"java.util.concurrent.LinkedBlockingQueue java.util.concurrent.LinkedBlockingDeque", "capacity"},
    {"java.util.concurrent.ThreadPoolExecutor java.util.concurrent.ThreadPoolExecutor$Worker",
     "ctl completedTasks"},
    {"java.util.concurrent.FutureTask java.util.TimerTask "
     "java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask",
     "state period"},
};

// The system properties that say which JVM it was. VisualVM takes the object layout from them.
#define JVM_PROPERTIES                                                                                       \
    "java.version java.specification.version java.vendor java.vm.name java.vm.version "                      \
    "java.vm.compressedOopsMode sun.arch.data.model os.name os.arch"

static void note(Keep *keep, Map *map, ObjectIndex object) {
    if (object != NO_OBJECT) map_put(map, heap_get(keep->heap, COLUMN_ADDRESS, object), 1);
}

// A string that is a slice of a longer array would bring the rest along.
static void keep_string(Keep *keep, ObjectIndex string) {
    Heap *heap = keep->heap;
    ObjectIndex array =
        heap_is(heap, string, CLASSES_STRING) ? heap_reference(heap, string, FIELD_STRING_VALUE) : string;
    bool is_slice =
        values_number(heap, string, FIELD_STRING_OFFSET, -1) >= 0 &&
        values_number(heap, string, FIELD_STRING_COUNT, 0) != (int64_t)heap_get(heap, COLUMN_LENGTH, array);
    if (!is_slice) note(keep, &keep->arrays, array);
}

static Objects instances_of(Keep *keep, ClassSet classes) {
    return search_instances(keep->heap, search_subclasses(keep->heap, classes, &keep->arena), UINT64_MAX);
}

// A constant's name is also the name of the static that holds it, which the dump shows anyway.
static void keep_enum_names(Keep *keep) {
    Heap *heap = keep->heap;
    Objects constants = instances_of(keep, CLASSES_ENUM);
    for (size_t i = 0; i < constants.count; i++)
        keep_string(keep, heap_reference(heap, constants.items[i], FIELD_ENUM_NAME));
    free(constants.items);
}

static void keep_error_messages(Keep *keep) {
    Objects errors = instances_of(keep, CLASSES_OUT_OF_MEMORY_ERROR);
    for (size_t i = 0; i < errors.count; i++) {
        ObjectIndex message = heap_reference(keep->heap, errors.items[i], FIELD_ERROR_MESSAGE);
        const char *text = values_string(keep->heap, message, LONGEST_TEXT, &keep->arena);
        size_t length;
        if (text && knowledge_error(keep->heap->knowledge, text, &length)) keep_string(keep, message);
    }
    free(errors.items);
}

static void keep_properties(Keep *keep, FieldSet field, const char *names) {
    Heap *heap = keep->heap;
    ObjectIndex properties = heap_static_reference(heap, field);
    Entries entries =
        properties == NO_OBJECT ? (Entries){0} : collection_entries(heap, properties, MOST_PROPERTIES);
    for (size_t i = 0; i < entries.count; i++) {
        const char *text = values_string(heap, entries.items[i].key, LONGEST_TEXT, &keep->arena);
        if (!text || !text_has_word(names, text)) continue;
        keep_string(keep, entries.items[i].key);
        keep_string(keep, entries.items[i].value);
    }
    free(entries.items);
}

static void keep_evidence(Keep *keep) {
    static const FactId CITING[] = {FACT_BOUND, FACT_BOUND_PASSED, FACT_KNOWN_COUNT};
    Heap *heap = keep->heap;
    Findings findings = findings_load(heap);
    for (const Suspect *suspect = findings.suspects.items;
         suspect < findings.suspects.items + findings.suspects.count; suspect++) {
        for (size_t i = 0; i < COUNT_OF(CITING); i++)
            if (suspect_fact(suspect, CITING[i]) > 0)
                map_put(&keep->cited, map_text_key(suspect->facts.of[CITING[i]].subject), 1);
        Chain chain = chain_find(heap, suspect->object, COLUMN_HOLDER, false, &keep->arena);
        for (size_t i = chain.count - MIN(chain.count, NEIGHBOURS); i < chain.count; i++)
            note(keep, &keep->neighbours, chain.steps[i].object);
        ObjectIndex inner = suspect->object;
        for (unsigned depth = 0; depth < NEIGHBOURS && (inner = collection_wrapped(heap, inner)) != NO_OBJECT;
             depth++)
            note(keep, &keep->neighbours, inner);
        // Blanked, the count beside an array would say that all its elements are stale.
        ObjectIndex holder = heap_class(heap, suspect->object)->element_type == HPROF_OBJECT
                                 ? heap_above(heap, COLUMN_HOLDER, suspect->object)
                                 : NO_OBJECT;
        FieldValues fields =
            holder == NO_OBJECT ? (FieldValues){0} : values_fields(heap, holder, &keep->arena);
        for (const FieldValue *field = fields.items; field < fields.items + fields.count; field++)
            if (field->type == HPROF_INT && probe_names_a_size(field->name))
                map_put(&keep->cited,
                        map_text_key(arena_format(&keep->arena, "%s.%s",
                                                  heap->classes.items[field->declarer].name, field->name)),
                        1);
    }
    findings_destroy(&findings);
}

Keep keep_decide(Heap *heap) {
    Keep keep = {.heap = heap};
    const Stacks *stacks = threads_stacks(heap);
    for (size_t i = 0; i < stacks->threads.count; i++)
        keep_string(&keep, heap_reference(heap, stacks->threads.items[i].object, FIELD_THREAD_NAME));
    keep_enum_names(&keep);
    keep_error_messages(&keep);
    keep_properties(&keep, FIELD_SYSTEM_PROPERTIES, JVM_PROPERTIES);
    keep_properties(&keep, FIELD_SAVED_PROPERTIES, DIRECT_LIMIT_PROPERTY);
    keep_evidence(&keep);
    return keep;
}

void keep_destroy(Keep *keep) {
    map_destroy(&keep->arrays);
    map_destroy(&keep->neighbours);
    map_destroy(&keep->cited);
    arena_destroy(&keep->arena);
}

static bool is_structure(Heap *heap, ClassIndex declarer, const Field *field, bool is_static) {
    const char *name = heap->classes.items[declarer].name;
    if (heap_origin(heap, name) != ORIGIN_PLATFORM) return false;
    for (size_t i = 0; i < COUNT_OF(STRUCTURE); i++)
        if (text_has_word(STRUCTURE[i].class_names, name) &&
            (text_has_word(STRUCTURE[i].fields, field->name) || (is_static && STRUCTURE[i].fields[0] == '*')))
            return true;
    CollectionShape shape = collection_shape(heap, declarer);
    return binding_has_field(&heap->binding, shape.size, declarer, field) ||
           binding_has_field(&heap->binding, shape.start, declarer, field);
}

static KeepScope scope_as(Keep *keep, ClassIndex declarer, const Field *field, bool is_static, bool is_flag) {
    if (is_structure(keep->heap, declarer, field, is_static) ||
        (is_flag && !is_static && probe_names_a_state(field->name)))
        return KEEP_EVERYWHERE;
    Arena arena = {0};
    bool is_cited =
        keep->cited.count > 0 &&
        map_has(&keep->cited, map_text_key(arena_format(
                                  &arena, "%s.%s", keep->heap->classes.items[declarer].name, field->name)));
    arena_destroy(&arena);
    return is_cited ? KEEP_NEAR_SUSPECTS : KEEP_NOWHERE;
}

KeepScope keep_field(Keep *keep, ClassIndex declarer, const Field *field, bool is_static) {
    return field->type == HPROF_OBJECT
               ? KEEP_EVERYWHERE
               : scope_as(keep, declarer, field, is_static, field->type == HPROF_BOOLEAN);
}

bool keep_is_wrapper(const Class *klass) {
    return text_has_word("java.util.concurrent.atomic.AtomicInteger java.util.concurrent.atomic.AtomicLong "
                         "java.util.concurrent.atomic.AtomicBoolean",
                         klass->name);
}

bool keep_wrapper(Keep *keep, HprofId address) {
    Heap *heap = keep->heap;
    ObjectIndex wrapper = heap_find(heap, address),
                holder = wrapper == NO_OBJECT ? NO_OBJECT : heap_above(heap, COLUMN_HOLDER, wrapper);
    if (holder == NO_OBJECT || heap_class(heap, holder)->element_type) return false;
    DeclaredField found = heap_slot_field(heap, holder, heap_holder_slot(heap, wrapper));
    return found.field &&
           scope_as(keep, found.declarer, found.field, heap_is_class(heap, holder),
                    text_ends_with(heap_class(heap, wrapper)->name, "Boolean")) == KEEP_EVERYWHERE;
}
