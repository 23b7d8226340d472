#include "analyzer/queries/freed_classes.h"

#include "analyzer/ownership/freed.h"
#include "base/bits.h"
#include "base/pages.h"

static int compare_classes(const void *left_item, const void *right_item) {
    const FreedClass *left = left_item, *right = right_item;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : COMPARE(left->klass, right->klass);
}

FreedClasses freed_classes_find(Cuts *cuts, const ObjectIndex *objects, size_t count, Page page,
                                Arena *arena) {
    const Heap *heap = cuts->query->heap;
    uint64_t *is_freed = freed_find(cuts, objects, count);
    ARRAY(FreedClass) all = {.items = memory_new(heap->classes.count, sizeof(FreedClass))};
    for (size_t word = 0; word < bits_words(heap->object_count) && !query_is_cancelled(cuts->query); word++) {
        for (uint64_t rest = is_freed[word]; rest; rest &= rest - 1) {
            ObjectIndex object = (ObjectIndex)(word * 64 + (size_t)__builtin_ctzll(rest));
            FreedClass *sum = &all.items[heap_class_index(heap, object)];
            sum->objects++;
            sum->bytes += heap_get(heap, COLUMN_SHALLOW, object);
        }
    }
    FreedClasses freed = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        FreedClass sum = {i, all.items[i].objects, all.items[i].bytes};
        if (sum.objects > 0) all.items[all.count++] = sum;
        freed.objects += sum.objects;
        freed.bytes += sum.bytes;
    }
    ARRAY_SORT(&all, compare_classes);
    PAGE_TAKE(&freed.classes, all, page, arena);
    free(all.items);
    pages_free(is_freed);
    return freed;
}
