#include "analyzer/heap/conditions.h"

#include "analyzer/heap/collections.h"
#include "analyzer/heap/values.h"

#include <math.h>
#include <string.h>

static PathEnd take_step(const Heap *heap, ObjectIndex object, FieldSet set) {
    const FieldHandle *field = heap_field(heap, object, set);
    if (field || object == NO_OBJECT) return (PathEnd){object, field};
    ClassIndex declarer = binding_declarer(&heap->binding, set);
    return (PathEnd){declarer, heap_field(heap, declarer, set)};
}

PathEnd path_follow(const Heap *heap, ObjectIndex object, FieldPath path) {
    PathEnd end = {object, NULL};
    for (uint32_t i = 0; i < path.count; i++)
        end = take_step(heap, i ? heap_follow(heap, end.object, end.field) : object, path.steps[i]);
    return end;
}

bool path_starts_at(const Heap *heap, ObjectIndex object, FieldPath path) {
    return path.count > 0 && take_step(heap, object, path.steps[0]).field;
}

int64_t path_number(Query *query, PathEnd end, int64_t fallback) {
    ObjectIndex target = heap_follow(query->heap, end.object, end.field);
    int64_t size = target == NO_OBJECT ? -1 : collection_size(query, target);
    return size >= 0 ? size : values_number_at(query, end.object, end.field, fallback);
}

static Truth compare(Comparison comparison, int order) {
    bool holds[NO_COMPARISON] = {
        [IS_EQUAL] = order == 0,    [IS_UNEQUAL] = order != 0, [IS_AT_MOST] = order <= 0,
        [IS_AT_LEAST] = order >= 0, [IS_BELOW] = (order < 0),  [IS_ABOVE] = (order > 0)};
    return holds[comparison] ? TRUTH_TRUE : TRUTH_FALSE;
}

static Truth compare_constant(Query *query, ObjectIndex constant, const Condition *condition) {
    enum { LONGEST_NAME = 200 };
    if (constant != NO_OBJECT && !heap_is(query->heap, constant, CLASSES_ENUM))
        return compare(condition->comparison,
                       strcmp(heap_class(query->heap, constant)->name, condition->constant));
    Arena arena = {0};
    const char *name =
        values_string(query, heap_reference(query->heap, constant, FIELD_ENUM_NAME), LONGEST_NAME, &arena);
    Truth truth = name ? compare(condition->comparison, strcmp(name, condition->constant)) : TRUTH_UNKNOWN;
    arena_destroy(&arena);
    return truth;
}

// NAN if there is none. Any fallback may be the field's own number, so it takes two to tell.
static double number_at(Query *query, PathEnd end) {
    int64_t number = path_number(query, end, INT64_MIN);
    return number == INT64_MIN && path_number(query, end, 0) == 0 ? NAN : (double)number;
}

Truth condition_test(Query *query, ObjectIndex object, const Condition *condition) {
    const Heap *heap = query->heap;
    PathEnd end = path_follow(heap, object, condition->path);
    if (!end.field) return TRUTH_UNKNOWN;
    ObjectIndex target = heap_follow(heap, end.object, end.field);
    if (condition->is_against_null)
        return end.field->type == HPROF_OBJECT ? compare(condition->comparison, target != NO_OBJECT)
                                               : TRUTH_UNKNOWN;
    if (condition->constant) return compare_constant(query, target, condition);
    double number = number_at(query, end), other = (double)condition->number;
    if (condition->other.count > 0) other *= number_at(query, path_follow(heap, object, condition->other));
    return isnan(number) || isnan(other) ? TRUTH_UNKNOWN
                                         : compare(condition->comparison, COMPARE(number, other));
}

Truth conditions_test(Query *query, ObjectIndex object, Conditions conditions) {
    Truth all = TRUTH_TRUE;
    for (uint32_t i = 0; i < conditions.count && all != TRUTH_FALSE; i++) {
        Truth truth = condition_test(query, object, &conditions.items[i]);
        if (truth != TRUTH_TRUE) all = truth;
    }
    return all;
}

const EndedState *conditions_find_end(Query *query, ObjectIndex object, bool *is_known) {
    const Heap *heap = query->heap;
    if (is_known) *is_known = false;
    for (size_t i = heap->knowledge->ended.count; i-- > 0;) {
        const EndedState *state = &heap->knowledge->ended.items[i];
        Truth truth = heap_is(heap, object, state->classes) ? conditions_test(query, object, state->when)
                                                            : TRUTH_UNKNOWN;
        if (is_known) *is_known |= truth != TRUTH_UNKNOWN;
        if (truth == TRUTH_TRUE) return state;
    }
    return NULL;
}
