#include "base/pages.h"

#include "base/bits.h"
#include "base/memory.h"

#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, SMALL_ARRAY = 1 << 20 };

// Stands just before the array.
typedef struct {
    void *mapping;
    size_t mapped_bytes; // 0 for a small array, which comes from the C heap where the sanitizers watch it
} Header;

void *pages_new(size_t count, size_t item_size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, item_size, &bytes) || bytes > SIZE_MAX / 2) memory_exhausted(SIZE_MAX);
    if (bytes < SMALL_ARRAY) return (Header *)memory_new(1, sizeof(Header) + bytes) + 1;

    size_t mapped = bytes + HUGE_PAGE + sizeof(Header);
    char *mapping =
        mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) memory_exhausted(bytes);
    char *array = mapping + sizeof(Header);
    array += -(uintptr_t)array % HUGE_PAGE;
    madvise(array, bytes, MADV_HUGEPAGE);
    ((Header *)array)[-1] = (Header){mapping, mapped};
    return array;
}

void pages_release(void *pages, size_t start, size_t end) {
    start = round_up(start, HUGE_PAGE);
    end -= end % HUGE_PAGE;
    if (start < end && ((Header *)pages)[-1].mapped_bytes)
        madvise((char *)pages + start, end - start, MADV_DONTNEED);
}

void pages_free(void *pages) {
    if (!pages) return;
    Header *header = (Header *)pages - 1;
    if (header->mapped_bytes)
        munmap(header->mapping, header->mapped_bytes);
    else
        free(header);
}
