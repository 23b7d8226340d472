// A space whose objects never move: sweeping puts the gaps between them on lists by size. Each gap is a hole,
// so the space can still be walked. The caller does the locking.
#pragma once

#include "vm/gc/space.h"

enum { FREE_LIST_BINS = 64 };

typedef struct {
    Space *space;
    struct FreeBlock *bins[FREE_LIST_BINS];
    size_t bytes; // On the lists. The room above the space's top is not counted.
} FreeList;

// From the lists alone; otherwise as Collector.allocate.
char *free_list_take(FreeList *list, size_t size, size_t *buffer_size);
void free_list_add(FreeList *list, char *start, const char *end);
void free_list_forget(FreeList *list);
// Frees the gaps between the objects in `live`, from `start` to about `pause`, and returns where to go on.
// That is `end` when the sweep is done.
char *free_list_sweep(FreeList *list, Bitmap live, char *start, const char *pause, char *end);
