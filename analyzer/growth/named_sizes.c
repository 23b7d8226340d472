#include "analyzer/growth/named_sizes.h"

#include "analyzer/heap/names.h"

#include <string.h>

static int compare_names(const void *left, const void *right) {
    return strcmp(((const NamedSize *)left)->name, ((const NamedSize *)right)->name);
}

void named_sizes_merge(NamedSizes *sizes) {
    ARRAY_SORT(sizes, compare_names);
    size_t kept = 0;
    for (size_t i = 0; i < sizes->count; i++) {
        NamedSize size = sizes->items[i];
        if (kept > 0 && strcmp(sizes->items[kept - 1].name, size.name) == 0) {
            sizes->items[kept - 1].objects += size.objects;
            sizes->items[kept - 1].bytes += size.bytes;
        } else {
            sizes->items[kept++] = size;
        }
    }
    sizes->count = kept;
}

NamedSize named_sizes_find(NamedSizes sizes, const char *name) {
    NamedSize wanted = {.name = name};
    const NamedSize *found =
        sizes.count ? bsearch(&wanted, sizes.items, sizes.count, sizeof wanted, compare_names) : NULL;
    return found ? *found : wanted;
}

NamedSizes named_sizes_of_classes(const Heap *heap, Arena *arena) {
    NamedSizes sizes = {arena_new(arena, heap->classes.count, sizeof(NamedSize)), 0};
    for (const Class *klass = heap->classes.items; klass < heap->classes.items + heap->classes.count; klass++)
        if (klass->totals.instances > 0)
            sizes.items[sizes.count++] =
                (NamedSize){arena_text(arena, heap_stable_name(heap, klass->name, arena)),
                            klass->totals.instances, klass->totals.shallow};
    named_sizes_merge(&sizes);
    return sizes;
}
