#include "analyzer/gclog/scratch.h"

#include "base/output.h"

#include <errno.h>
#include <unistd.h>

static bool fail(Error *error) {
    return error_environment(error, "cannot keep a copy of the log in %s: %s", output_temporary_folder(),
                             strerror(errno));
}

bool gc_scratch_append(GcScratch *scratch, GcText text, Error *error) {
    if (!scratch->is_open && (scratch->descriptor = output_scratch_file(output_temporary_folder())) < 0)
        return fail(error);
    scratch->is_open = true;
    while (text.at < text.end) {
        ssize_t count = write(scratch->descriptor, text.at, gc_text_length(text));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return fail(error);
        text.at += count;
        scratch->size += (uint64_t)count;
    }
    return true;
}

bool gc_scratch_read(const GcScratch *scratch, GcExtent extent, char *buffer, Error *error) {
    while (extent.start < extent.end) {
        ssize_t count = pread(scratch->descriptor, buffer, extent.end - extent.start, (off_t)extent.start);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return fail(error);
        buffer += count;
        extent.start += (uint64_t)count;
    }
    return true;
}

void gc_scratch_close(GcScratch *scratch) {
    if (scratch->is_open) close(scratch->descriptor);
    *scratch = (GcScratch){0};
}
