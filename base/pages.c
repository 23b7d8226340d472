#include "base/pages.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/spill.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    SMALL_ARRAY = 1 << 20,
    BYTES_PER_THREAD = 7 << 20,
    STAGGERS = 7,
    STAGGER_BYTES = 4096 + 512
};

// Stands just before the array.
typedef struct {
    void *mapping;
    size_t mapped_bytes; // 0 for a small array, which comes from the C heap where the sanitizers watch it
    bool is_spilled;
} Header;

static uint64_t most_unspilled = UINT64_MAX, largest_unspilled = UINT64_MAX;
static atomic_uint_fast64_t unspilled;

void pages_set_limit(uint64_t free_memory, uint64_t resident_limit, const char *folder) {
    // The rest is for small allocations and, under a stated limit, for the spilled pages in use.
    most_unspilled = MIN(resident_limit ? resident_limit / 3 : UINT64_MAX, free_memory / 4 * 3);
    // Only spilled pages can be dropped while a phase does not need them, so a large array is always spilled.
    largest_unspilled = resident_limit ? resident_limit / 6 : UINT64_MAX;
    spill_configure(folder, resident_limit);
}

unsigned pages_most_threads(unsigned wanted) {
    return (unsigned)MIN(wanted, MAX(most_unspilled / BYTES_PER_THREAD, 1));
}

bool pages_have_room(uint64_t bytes) {
    return unspilled + bytes <= most_unspilled;
}

typedef enum { USE_ANYWHERE, USE_IN_ORDER, USE_SPARSELY } Use;

static void *allocate(size_t count, size_t item_size, Use use) {
    bool is_in_order = use != USE_ANYWHERE;
    size_t bytes;
    if (__builtin_mul_overflow(count, item_size, &bytes) || bytes > SIZE_MAX / 2) memory_exhausted(SIZE_MAX);
    if (bytes < SMALL_ARRAY) return (Header *)memory_new(1, sizeof(Header) + bytes) + 1;

    // Arrays that are used side by side would otherwise contend for the same places in the cache. Those that
    // are released in steps must start with a page.
    static atomic_uint made;
    size_t stagger = is_in_order ? 0 : (atomic_fetch_add(&made, 1) % STAGGERS + 1) * STAGGER_BYTES;
    bytes += stagger;
    Header header = {.mapped_bytes = bytes + HUGE_PAGE + sizeof header};
    header.is_spilled = atomic_fetch_add(&unspilled, header.mapped_bytes) + header.mapped_bytes >
                            most_unspilled / (is_in_order ? 2 : 1) ||
                        bytes > largest_unspilled;
    if (header.is_spilled) atomic_fetch_sub(&unspilled, header.mapped_bytes);
    header.mapping = header.is_spilled ? spill_map(header.mapped_bytes, is_in_order)
                                       : os_reserve_pages(header.mapped_bytes);
    if (!header.mapping) {
        atomic_fetch_sub(&unspilled, header.mapped_bytes);
        memory_exhausted(bytes);
    }
    char *array = (char *)header.mapping + sizeof header;
    array += -(uintptr_t)array % HUGE_PAGE;
    if (!header.is_spilled && use != USE_SPARSELY) os_prefer_huge_pages(array, bytes);
    array += stagger;
    ((Header *)array)[-1] = header;
    return array;
}

void *pages_new(size_t count, size_t item_size) {
    return allocate(count, item_size, USE_ANYWHERE);
}

void *pages_new_in_order(size_t count, size_t item_size) {
    return allocate(count, item_size, USE_IN_ORDER);
}

void *pages_new_sparse(size_t count, size_t item_size) {
    return allocate(count, item_size, USE_SPARSELY);
}

void *pages_new_on_heap(size_t count, size_t item_size) {
    size_t bytes;
    if (largest_unspilled < UINT64_MAX || __builtin_mul_overflow(count, item_size, &bytes) ||
        bytes > SIZE_MAX / 2)
        return pages_new(count, item_size);
    return (Header *)memory_new(1, sizeof(Header) + bytes) + 1;
}

void pages_release(void *pages, size_t start, size_t end) {
    start = round_up(start, HUGE_PAGE);
    end -= end % HUGE_PAGE;
    if (start < end && ((Header *)pages)[-1].mapped_bytes) os_drop_pages((char *)pages + start, end - start);
}

void pages_release_behind(void *pages, size_t start, size_t end) {
    pages_release(pages, start - start % HUGE_PAGE, end);
}

void pages_free(void *pages) {
    if (!pages) return;
    Header header = ((Header *)pages)[-1];
    if (header.is_spilled) {
        spill_unmap(header.mapping, header.mapped_bytes);
    } else if (header.mapped_bytes) {
        munmap(header.mapping, header.mapped_bytes);
        atomic_fetch_sub(&unspilled, header.mapped_bytes);
    } else {
        free((Header *)pages - 1);
    }
}
