// How a column lies in the index.
//
// Values come in chunks. A chunk stores each value's distance from the chunk's lowest in as few whole bytes
// as the largest distance needs, little-endian, so a value can be read without unpacking its neighbours. The
// chunks of a column form one stream, cut into blobs that each fill a page. The column's directory lists the
// chunks and then the ids of the blobs.
#pragma once

#include "analyzer/store/schema.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "columns are read and written in the machine's order");

enum {
    CHUNK_VALUES = 4096,
    BLOB_BYTES = INDEX_PAGE_BYTES - 64, // what SQLite keeps in one page, with no overflow page
    PACKING_SLACK = 8,                  // values move as whole words, which may reach past the last
};

typedef struct {
    uint64_t lowest, highest;
    uint64_t checksum; // XXH3 of the packed bytes
} ChunkEntry;

static inline unsigned chunk_width(const ChunkEntry *entry) {
    uint64_t span = entry->highest - entry->lowest;
    return span ? (71U - (unsigned)__builtin_clzll(span)) / 8 : 0;
}

static inline uint64_t packed_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}
