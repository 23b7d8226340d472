#include "analyzer/queries/class_dominators.h"

#include "analyzer/heap/climb.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"
#include "base/bits.h"

// What is known of an object: the dominator that answers for those under it, plus FIRST_ANSWER.
enum { NO_ANSWER = 1, FIRST_ANSWER };

typedef struct {
    ClassDominator sum;
    uint64_t most_bytes;
} Row;

typedef struct {
    const Heap *heap;
    const bool *is_chosen;
    bool *is_platform;     // by class
    ClassIndex *namesakes; // by class, the first with its name
    uint32_t *answers;     // by object; 0 until known
    uint64_t *is_covered;  // objects that are, or lie under, a chosen instance
    uint64_t *bytes;       // by dominator
    Row *rows;             // for the instances of each class, then for each class object, then for none
    Trail trail;
} Survey;

static bool is_passed_over(const Survey *survey, ObjectIndex object) {
    ClassIndex klass = heap_class_index(survey->heap, object);
    return survey->is_chosen[klass] ||
           survey->is_platform[heap_is_class(survey->heap, object) ? object : klass];
}

// Hands the answer down from the nearest object that has one.
static uint32_t answer_under(Survey *survey, ObjectIndex object) {
    const Heap *heap = survey->heap;
    Trail *trail = &survey->trail;
    for (trail->count = 0;
         object != NO_OBJECT && !survey->answers[object] && trail->count <= heap->object_count;
         object = heap_above(heap, COLUMN_DOMINATOR, object))
        LONG_ARRAY_PUSH(trail, object);
    uint32_t answer = object == NO_OBJECT ? NO_ANSWER : survey->answers[object];
    bool is_covered = object != NO_OBJECT && bits_has(survey->is_covered, object);
    for (bool is_top = object == NO_OBJECT; trail->count > 0; is_top = false) {
        object = trail->items[--trail->count];
        if (!is_passed_over(survey, object) ||
            (is_top && (heap_is_class(heap, object) || threads_find(heap, object) != NO_THREAD)))
            answer = object + FIRST_ANSWER;
        is_covered |= survey->is_chosen[heap_class_index(heap, object)];
        if (is_covered) bits_add(survey->is_covered, object);
        survey->answers[object] = answer;
    }
    return answer;
}

static void add_instance(void *context, ObjectIndex instance) {
    Survey *survey = context;
    const Heap *heap = survey->heap;
    ObjectIndex above = heap_above(heap, COLUMN_DOMINATOR, instance);
    uint32_t answer = answer_under(survey, above);
    ObjectIndex dominator = answer < FIRST_ANSWER ? NO_OBJECT : answer - FIRST_ANSWER;
    size_t classes = heap->classes.count;
    Row *row =
        &survey
             ->rows[dominator == NO_OBJECT           ? 2 * classes
                    : heap_is_class(heap, dominator) ? classes + survey->namesakes[dominator]
                                                     : survey->namesakes[heap_class_index(heap, dominator)]];
    uint64_t retained = above != NO_OBJECT && bits_has(survey->is_covered, above)
                            ? 0
                            : heap_get(heap, COLUMN_RETAINED, instance);
    if (row->sum.objects++ == 0) row->sum.largest = dominator;
    row->sum.shallow += heap_get(heap, COLUMN_SHALLOW, instance);
    row->sum.retained += retained;
    if (dominator == NO_OBJECT) return;
    // The sum starts at 1, so that 0 can mean one that was not met.
    uint64_t *bytes = &survey->bytes[dominator];
    row->sum.dominators += *bytes == 0;
    *bytes += retained + (*bytes == 0);
    if (*bytes > row->most_bytes) row->sum.largest = dominator;
    row->most_bytes = MAX(row->most_bytes, *bytes);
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
                     .answers = pages_new(heap->object_count, sizeof(uint32_t)),
                     .is_covered = pages_new(bits_words(heap->object_count), sizeof(uint64_t)),
                     .bytes = pages_new(heap->object_count, sizeof(uint64_t)),
                     .rows = memory_new(row_count, sizeof(Row))};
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
    pages_free(survey.answers);
    pages_free(survey.is_covered);
    pages_free(survey.bytes);
    pages_free(survey.trail.items);
    return found;
}
