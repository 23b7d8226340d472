// A part of a long answer. The order of an answer is fixed, so its pages fit together.
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef struct {
    uint64_t offset, count;
} Page;

#define WHOLE_ANSWER ((Page){0, UINT64_MAX})

// How many items lie on this page and before it, if the answer is long enough.
static inline uint64_t page_end(Page page) {
    return page.count > UINT64_MAX - page.offset ? UINT64_MAX : page.offset + page.count;
}

// The items of one page, in the caller's arena.
#define PAGED(Type)                                                                                          \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count;                                                                                        \
        uint64_t total; /* on all pages */                                                                   \
    }

// Fills a PAGED from an ARRAY of the whole answer.
#define PAGE_TAKE(paged, array, page, arena)                                                                 \
    ((paged)->total = (array).count,                                                                         \
     (void)((paged)->items = page_copy((array).items, (array).count, sizeof *(array).items, page, arena,     \
                                       &(paged)->count)))

void *page_copy(const void *items, size_t total, size_t item_size, Page page, Arena *arena, size_t *count);
