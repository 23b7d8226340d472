// The small tables as users see them, with addresses where the index has numbers. This is the side that reads
// the index; host.h says why it is apart from the side that writes them.
#pragma once

#include "analyzer/heap/heap.h"

typedef struct {
    const char *name;
    const char *columns; // NULL for those of a GC event
    const char *select;  // on the index
    const char *keys[3]; // the columns that joins look rows up by
} Listing;

extern const Listing LISTINGS[];
extern const size_t LISTING_COUNT;

typedef struct {
    int type; // SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT or SQLITE_NULL
    int64_t integer;
    double real;
    const char *text;
} ListingCell;

typedef void ListingSink(void *context, const ListingCell *cells, int count);

// "name TYPE, ..."
const char *listing_columns(const Listing *listing, Arena *arena);
// Call it once, before reading any.
void listings_prepare(const Heap *heap);
// A failure shows in query_check().
void listing_read(const Heap *heap, const Listing *listing, ListingSink *sink, void *context);
