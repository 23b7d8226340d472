#include "hprof/preload.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/os.h"

#include <errno.h>

// HotSpot's segments have 1 MiB. A much longer one is mostly one array, whose contents are not wanted.
enum { LONGEST_RECORD = 4 << 20 };

static bool is_on_disk(const HprofFile *file) {
    uint8_t byte;
    return !file->copy && os_read_cached(file->descriptor, &byte, 1, (off_t)(file->size / 2)) < 0 &&
           errno == EAGAIN;
}

void hprof_preload(const HprofFile *file) {
    if (!is_on_disk(file) || file->size > machine_free_memory() / 2) return;
    HprofWindow window = {.file = file};
    const uint8_t *header;
    for (uint64_t offset = HPROF_HEADER_BYTES;
         (header = hprof_window_at(&window, offset, HPROF_RECORD_HEADER_BYTES)) && header[0];) {
        uint32_t length = hprof_record_length(header);
        offset += HPROF_RECORD_HEADER_BYTES + (uint64_t)length;
        while (length <= LONGEST_RECORD && window.offset + window.filled < offset &&
               hprof_window_at(&window, window.offset + window.filled, 1))
            continue;
    }
    hprof_window_destroy(&window);
}
