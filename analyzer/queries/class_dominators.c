#include "analyzer/queries/class_dominators.h"

#include "analyzer/heap/climb.h"
#include "analyzer/heap/column_cursor.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"
#include "base/bits.h"

// A dominator that answers for the objects under it.
typedef struct {
    ObjectIndex object; // NO_OBJECT in the first, which is for those that have none
    uint32_t row;
    uint64_t bytes; // 1 more than its instances retain, or 0 while it has none
} Answer;

enum { NO_ANSWER = 1 };

typedef struct {
    ClassDominator sum;
    uint64_t most_bytes;
} Row;

typedef struct {
    const Heap *heap;
    const bool *is_chosen;
    bool *is_platform;           // by class
    ClassIndex *namesakes;       // by class, the first with its name
    _Atomic uint32_t *answer_of; // by object: a position among the answers, plus one; 0 until known
    LONG_ARRAY(Answer) answers;
    uint64_t *is_covered; // objects that are, or lie under, a chosen instance
    Row *rows;            // for the instances of each class, then for each class object, then for none
    Trail trail;
    ColumnCursor shallow, retained;
} Survey;

static bool is_passed_over(const Survey *survey, ObjectIndex object) {
    ClassIndex klass = heap_class_index(survey->heap, object);
    return survey->is_chosen[klass] ||
           survey->is_platform[heap_is_class(survey->heap, object) ? object : klass];
}

static uint32_t add_answer(Survey *survey, ObjectIndex dominator) {
    const Heap *heap = survey->heap;
    size_t classes = heap->classes.count;
    size_t row = dominator == NO_OBJECT           ? 2 * classes
                 : heap_is_class(heap, dominator) ? classes + survey->namesakes[dominator]
                                                  : survey->namesakes[heap_class_index(heap, dominator)];
    LONG_ARRAY_PUSH(&survey->answers, (Answer){dominator, (uint32_t)row, 0});
    return (uint32_t)survey->answers.count;
}

// Hands the answer down from the nearest object that has one.
static Answer *answer_under(Survey *survey, ObjectIndex object) {
    const Heap *heap = survey->heap;
    Trail *trail = &survey->trail;
    uint32_t answer = climb_to_known(heap, COLUMN_DOMINATOR, survey->answer_of, &object, trail);
    if (!answer) answer = NO_ANSWER;
    bool is_covered = object != NO_OBJECT && bits_has(survey->is_covered, object);
    for (bool is_top = object == NO_OBJECT; trail->count > 0; is_top = false) {
        object = trail->items[--trail->count];
        if (!is_passed_over(survey, object) ||
            (is_top && (heap_is_class(heap, object) || threads_find(heap, object) != NO_THREAD)))
            answer = add_answer(survey, object);
        is_covered |= survey->is_chosen[heap_class_index(heap, object)];
        if (is_covered) bits_add(survey->is_covered, object);
        atomic_store_explicit(&survey->answer_of[object], answer, memory_order_relaxed);
    }
    return &survey->answers.items[answer - 1];
}

static void add_instance(void *context, ObjectIndex instance) {
    Survey *survey = context;
    ObjectIndex above = heap_above(survey->heap, COLUMN_DOMINATOR, instance);
    Answer *answer = answer_under(survey, above);
    Row *row = &survey->rows[answer->row];
    uint64_t retained = above != NO_OBJECT && bits_has(survey->is_covered, above)
                            ? 0
                            : column_cursor_get(&survey->retained, instance);
    if (row->sum.objects++ == 0) row->sum.largest = answer->object;
    row->sum.shallow += column_cursor_get(&survey->shallow, instance);
    row->sum.retained += retained;
    if (answer->object == NO_OBJECT) return;
    row->sum.dominators += answer->bytes == 0;
    answer->bytes += retained + (answer->bytes == 0);
    if (answer->bytes > row->most_bytes) row->sum.largest = answer->object;
    row->most_bytes = MAX(row->most_bytes, answer->bytes);
}

static int compare_sums(const void *left_item, const void *right_item) {
    const ClassDominator *left = left_item, *right = right_item;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->largest, right->largest);
}

ClassDominators class_dominators_find(Query *query, const bool *is_chosen, Page page, Arena *arena) {
    const Heap *heap = query->heap;
    size_t row_count = 2 * (size_t)heap->classes.count + 1;
    Survey survey = {.heap = heap,
                     .is_chosen = is_chosen,
                     .is_platform = memory_new(heap->classes.count, sizeof(bool)),
                     .namesakes = memory_new(heap->classes.count, sizeof(ClassIndex)),
                     .answer_of = pages_new(heap->object_count, sizeof(uint32_t)),
                     .is_covered = pages_new(bits_words(heap->object_count), sizeof(uint64_t)),
                     .rows = memory_new(row_count, sizeof(Row)),
                     .shallow.column = &heap->columns[COLUMN_SHALLOW],
                     .retained.column = &heap->columns[COLUMN_RETAINED]};
    add_answer(&survey, NO_OBJECT);
    Map by_name = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        // An array says nothing of who holds it, whatever its elements are.
        survey.is_platform[i] = klass->element_type || heap_origin(heap, klass->name) == ORIGIN_PLATFORM;
        survey.namesakes[i] = (ClassIndex)map_put_first(&by_name, map_text_key(klass->name), i);
    }
    map_destroy(&by_name);
    search_visit_instances(query, is_chosen, UINT64_MAX, add_instance, &survey);
    ARRAY(ClassDominator) all = {0};
    for (const Row *row = survey.rows; row < survey.rows + row_count; row++)
        if (row->sum.objects > 0) ARRAY_PUSH(&all, row->sum);
    ARRAY_SORT(&all, compare_sums);
    ClassDominators found;
    PAGE_TAKE(&found, all, page, arena);
    free(all.items);
    free(survey.is_platform);
    free(survey.namesakes);
    free(survey.rows);
    pages_free((void *)survey.answer_of);
    pages_free(survey.is_covered);
    pages_free(survey.answers.items);
    pages_free(survey.trail.items);
    return found;
}
