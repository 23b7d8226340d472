// Looks at the state of a sample of a suspect's members, for signs that the program is done with them.
#include "analyzer/diagnose/probe.h"

#include "analyzer/heap/conditions.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"

enum { LONGEST_CONSTANT = 64 };

typedef struct {
    const char *words; // NULL if nothing shows an end
    const char *fix;
    bool is_guess;
} Sign;

static const char *guess_from_field(const Probe *probe, ObjectIndex object, const FieldValue *field) {
    Query *query = probe->query;
    const Heap *heap = query->heap;
    if (field->type != HPROF_BOOLEAN && field->type != HPROF_OBJECT) return NULL;
    bool says_ended = probe_finds_word(probe, WORDS_ENDED, field->name),
         says_live = probe_finds_word(probe, WORDS_LIVE, field->name);
    bool is_state = field->type == HPROF_OBJECT && probe_finds_word(probe, WORDS_STATE, field->name);
    if (!(says_ended || says_live || is_state) || probe_finds_word(probe, WORDS_NOT_STATE, field->name) ||
        !probe_is_application(probe, heap->classes.items[field->declarer].name))
        return NULL;
    const char *name = name_simple_member(probe_field_name(probe, field));
    FieldHandle handle = binding_handle(&heap->binding, field->declarer, field->field);
    ObjectIndex target = heap_follow(heap, object, &handle);
    if (field->type == HPROF_BOOLEAN || heap_is(heap, target, CLASSES_ATOMIC_BOOLEAN)) {
        bool is_set = values_number_at(query, object, &handle, 0);
        return (is_set ? says_ended : says_live)
                   ? arena_format(probe->arena, "%s is %s", name, is_set ? "true" : "false")
                   : NULL;
    }
    // The name of an enum constant is code, not data.
    const char *constant = is_state ? values_string(query, heap_reference(heap, target, FIELD_ENUM_NAME),
                                                    LONGEST_CONSTANT, probe->arena)
                                    : NULL;
    return constant && probe_finds_word(probe, WORDS_ENDED, constant)
               ? arena_format(probe->arena, "%s is %s", name, constant)
               : NULL;
}

// The collection before a dump clears references. Those with a queue go when their owner next looks at it,
// which it has had every chance to do by the time that memory runs out.
static bool awaits_removal(const Heap *heap, ObjectIndex reference) {
    return heap_reference(heap, reference, FIELD_REFERENCE_QUEUE) !=
               heap_static_reference(heap, FIELD_NO_QUEUE) &&
           threads_failing_stack(heap).count == 0;
}

// Some JVMs do not list their virtual threads, and none lists a thread that has yet to start, such as a
// shutdown hook.
static bool has_exited(Query *query, ObjectIndex thread) {
    const Heap *heap = query->heap;
    ObjectIndex holder = heap_reference(heap, thread, FIELD_THREAD_HOLDER);
    return threads_find(heap, thread) == NO_THREAD && !heap_is(heap, thread, CLASSES_VIRTUAL_THREAD) &&
           values_number(query, holder == NO_OBJECT ? thread : holder, FIELD_THREAD_STATUS, -1) != 0;
}

static Sign sign_of_end(const Probe *probe, ObjectIndex object) {
    Query *query = probe->query;
    const Heap *heap = query->heap;
    if (heap_is_class(heap, object) || heap_class(heap, object)->element_type) return (Sign){0};
    bool is_known;
    const EndedState *state = conditions_find_end(query, object, &is_known);
    if (is_known) return state && state->on.count == 0 ? (Sign){state->says, state->fix, false} : (Sign){0};
    if (heap_is(heap, object, CLASSES_THREAD))
        return (Sign){.words = has_exited(query, object) ? "their threads have ended" : NULL};
    if (heap_is(heap, object, CLASSES_REFERENCE) && !heap_is(heap, object, CLASSES_SOFT_REFERENCE))
        return (Sign){.words = heap_reference(heap, object, FIELD_REFERENT) == NO_OBJECT &&
                                       !awaits_removal(heap, object)
                                   ? "their referents are gone"
                                   : NULL};
    FieldValues values = probe_is_application(probe, heap_class(heap, object)->name)
                             ? values_fields(query, object, probe->arena)
                             : (FieldValues){0};
    const char *words = NULL;
    for (size_t i = 0; i < values.count && !words; i++)
        words = guess_from_field(probe, object, &values.items[i]);
    return (Sign){.words = words, .is_guess = true};
}

// A listener's state is in the object that it belongs to, so what a member alone holds is opened too.
static Sign find_sign_of_end(const Probe *probe, const Entry *entry) {
    ObjectIndex parts[MOST_MEMBER_PARTS];
    Sign sign = {0};
    for (size_t i = 0, count = probe_member_parts(probe, entry, parts); i < count && !sign.words; i++)
        sign = sign_of_end(probe, parts[i]);
    return sign;
}

void probe_states(const Probe *probe) {
    size_t opened = 0, periodic = 0, ended[2] = {0};
    Sign signs[2] = {0}; // known, and guessed
    for (size_t i = 0; i < probe->sample.count; i += probe->sample.count / MEMBERS_TO_OPEN + 1, opened++) {
        const Entry *entry = &probe->sample.items[i];
        Sign sign = find_sign_of_end(probe, entry);
        if (sign.words) signs[sign.is_guess] = sign;
        ended[sign.is_guess] += sign.words != NULL;
        periodic += (!sign.words || sign.is_guess) &&
                    values_number(probe->query, entry->value, FIELD_TASK_PERIOD, 0) != 0;
    }
    bool has_values = values_available(probe->query);
    if (has_values || ended[0] > 0)
        observe(probe->seen, SEEN_ENDED, probe_share(ended[0], opened), signs[0].words);
    if (signs[0].fix && 2 * ended[0] > opened) observe(probe->seen, SEEN_FIX_IF_LEAK, 1, signs[0].fix);
    if (!has_values) return;
    observe(probe->seen, SEEN_SEEMS_ENDED, probe_share(ended[1], opened), signs[1].words);
    observe(probe->seen, SEEN_PERIODIC_TASKS, probe_share(periodic, opened), NULL);
}
