#include "analyzer/queries/page.h"

#include "base/memory.h"

void *page_copy(const void *items, size_t total, size_t item_size, Page page, Arena *arena, size_t *count) {
    *count = page.offset < total ? MIN(page.count, total - page.offset) : 0;
    return *count ? arena_copy(arena, (const char *)items + page.offset * item_size, *count, item_size)
                  : arena_new(arena, 1, item_size);
}
