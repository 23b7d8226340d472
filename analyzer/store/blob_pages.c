#include "analyzer/store/blob_pages.h"

#include "analyzer/store/schema.h"
#include "base/memory.h"
#include "hprof/format.h"

#include <sys/stat.h>
#include <unistd.h>

// An interior page of a table lists its children, each with the highest id in it, and has one more child in
// its header. Two levels of them are enough for a terabyte.
enum { INTERIOR = 5, CELL_COUNT_AT = 3, LAST_CHILD_AT = 8, CELLS_AT = 12, LONGEST_CELL = 13, LEVELS = 2 };

static bool read_page(int descriptor, uint32_t page, uint8_t *bytes, size_t size) {
    return page > 0 && pread(descriptor, bytes, size, (off_t)(page - 1) * INDEX_PAGE_BYTES) == (ssize_t)size;
}

static bool is_interior(int descriptor, uint32_t page) {
    uint8_t kind;
    return read_page(descriptor, page, &kind, 1) && kind == INTERIOR;
}

static uint64_t read_varint(const uint8_t *bytes) {
    uint64_t value = bytes[0] & 0x7F;
    for (size_t i = 1; i < sizeof value && bytes[i - 1] & 0x80; i++) value = value << 7 | (bytes[i] & 0x7F);
    return value;
}

static void read_interior(BlobPages *blobs, int descriptor, uint32_t page, unsigned levels) {
    uint8_t *bytes = memory_new(INDEX_PAGE_BYTES + LONGEST_CELL, 1);
    if (read_page(descriptor, page, bytes, INDEX_PAGE_BYTES) && bytes[0] == INTERIOR) {
        uint32_t last = hprof_u32(bytes + LAST_CHILD_AT);
        bool has_levels_below = levels > 1 && is_interior(descriptor, last);
        size_t count = MIN(hprof_u16(bytes + CELL_COUNT_AT), (INDEX_PAGE_BYTES - CELLS_AT) / 2);
        for (size_t i = 0; i < count; i++) {
            const uint8_t *cell = bytes + hprof_u16(bytes + CELLS_AT + 2 * i);
            uint64_t id = read_varint(cell + sizeof page);
            if (has_levels_below)
                read_interior(blobs, descriptor, hprof_u32(cell), levels - 1);
            else if (id < blobs->count)
                blobs->pages[id] = hprof_u32(cell);
        }
        if (has_levels_below) read_interior(blobs, descriptor, last, levels - 1);
    }
    free(bytes);
}

BlobPages blob_pages_read(int descriptor, uint32_t root) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return (BlobPages){0};
    // Only a column's last blob can share a page.
    size_t count = (size_t)status.st_size / INDEX_PAGE_BYTES + COLUMN_COUNT;
    BlobPages blobs = {memory_new(count, sizeof *blobs.pages), count};
    read_interior(&blobs, descriptor, root, LEVELS);
    return blobs;
}

uint64_t blob_pages_end(BlobPages blobs, uint64_t id) {
    return id < blobs.count ? (uint64_t)blobs.pages[id] * INDEX_PAGE_BYTES : 0;
}
