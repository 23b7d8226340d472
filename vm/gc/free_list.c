#include "vm/gc/free_list.h"

#include "vm/runtime/options.h"

// Small blocks have a list for each size, and larger ones a list for each power of two.
enum { EXACT_BINS = 32, LARGE_BLOCK = EXACT_BINS * OBJECT_ALIGNMENT };

typedef struct FreeBlock {
    uint64_t hole;
    struct FreeBlock *next;
} FreeBlock;

static size_t bin_of(size_t size) {
    return size < LARGE_BLOCK ? size / OBJECT_ALIGNMENT
                              : EXACT_BINS + (size_t)(63 - __builtin_clzll(size / LARGE_BLOCK));
}

void free_list_add(FreeList *list, char *start, const char *end) {
    size_t size = (size_t)(end - start);
    hole_make(start, size);
    if (size < sizeof(FreeBlock)) return;
    FreeBlock *block = (FreeBlock *)start, **bin = &list->bins[bin_of(size)];
    block->next = *bin;
    *bin = block;
    list->bytes += size;
}

static FreeBlock *unlink_fitting(FreeList *list, size_t size) {
    for (size_t bin = bin_of(size); bin < FREE_LIST_BINS; bin++)
        for (FreeBlock **link = &list->bins[bin], *block; (block = *link); link = &block->next) {
            if (hole_size(block) < size) continue;
            *link = block->next;
            list->bytes -= hole_size(block);
            return block;
        }
    return NULL;
}

char *free_list_take(FreeList *list, size_t size, size_t *buffer_size) {
    FreeBlock *block = buffer_size && size < LARGE_BLOCK ? unlink_fitting(list, LARGE_BLOCK) : NULL;
    if (!block && !(block = unlink_fitting(list, size))) return NULL;
    size_t whole = hole_size(block);
    if (buffer_size) size = *buffer_size = MIN(MAX(*buffer_size, size), whole);
    free_list_add(list, (char *)block + size, (char *)block + whole);
    return (char *)block;
}

void free_list_forget(FreeList *list) {
    *list = (FreeList){.space = list->space};
}

char *free_list_sweep(FreeList *list, Bitmap live, char *start, const char *pause, char *end) {
    while (start < pause && start < end) {
        char *object = bitmap_next(live, start, end);
        if (vm_options.verify_heap) memset(start, 0xdd, (size_t)(object - start));
        if (object == list->space->top)
            __atomic_store_n(&list->space->top, start, __ATOMIC_RELAXED);
        else
            free_list_add(list, start, object);
        start = object == end ? end : object + object_size((Object *)object);
    }
    return start;
}
