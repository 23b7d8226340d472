#include "hprof/plain_copy.h"

#include "base/memory.h"
#include "base/output.h"

#include <unistd.h>

struct PlainCopy {
    const char *name;
    char *folder;
    int descriptors[STRIPE_FILES];
    size_t open_count;
};

// As much of some bytes as lies in one stripe.
typedef struct {
    int descriptor;
    off_t offset;
    size_t count;
} Extent;

static Extent locate(const PlainCopy *copy, size_t count, uint64_t offset) {
    uint64_t stripe = offset / STRIPE_BYTES, within = offset % STRIPE_BYTES;
    return (Extent){copy->descriptors[stripe % STRIPE_FILES],
                    (off_t)(stripe / STRIPE_FILES * STRIPE_BYTES + within),
                    MIN(count, STRIPE_BYTES - within)};
}

static bool refuse(const PlainCopy *copy, Error *error) {
    return error_errno(error, "cannot unpack %s into %s", copy->name, copy->folder);
}

PlainCopy *plain_copy_create(const char *name, const char *folder, Error *error) {
    PlainCopy *copy = memory_new(1, sizeof *copy);
    *copy = (PlainCopy){.name = name, .folder = memory_copy_text(folder)};
    while ((copy->descriptors[copy->open_count] = output_scratch_file(folder)) >= 0)
        if (++copy->open_count == STRIPE_FILES) return copy;
    refuse(copy, error);
    plain_copy_destroy(copy);
    return NULL;
}

void plain_copy_destroy(PlainCopy *copy) {
    if (!copy) return;
    for (size_t i = 0; i < copy->open_count; i++) close(copy->descriptors[i]);
    free(copy->folder);
    free(copy);
}

bool plain_copy_write(const PlainCopy *copy, const uint8_t *bytes, size_t count, uint64_t offset,
                      Error *error) {
    for (size_t done = 0; done < count;) {
        Extent extent = locate(copy, count - done, offset + done);
        ssize_t written = pwrite(extent.descriptor, bytes + done, extent.count, extent.offset);
        if (written < 0) return refuse(copy, error);
        done += (size_t)written;
    }
    return true;
}

ssize_t plain_copy_read(const PlainCopy *copy, uint8_t *bytes, size_t count, uint64_t offset) {
    Extent extent = locate(copy, count, offset);
    return pread(extent.descriptor, bytes, extent.count, extent.offset);
}
