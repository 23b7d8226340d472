// Finds the page of the file that each blob lies in, so that a chunk can be read with one pread(): by many
// threads at once, and without the rest of its page, which SQLite would read too.
//
// It follows https://www.sqlite.org/fileformat.html. What it finds is only a guess, since SQLite may not have
// written a page yet, or may keep it in a log. A chunk's checksum tells whether the guess was right.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t *pages; // by blob. Release them with free().
    size_t count;
} BlobPages;

// `root` is the root page of the table `blobs`.
BlobPages blob_pages_read(int descriptor, uint32_t root);

// Where the blob ends in the file, or 0 if that is unknown. A page's first row lies at its end.
uint64_t blob_pages_end(BlobPages blobs, uint64_t id);
