// Any bytes as the object history beside the dump that HEAPSIFT_FUZZ_DUMP names: they must give a report or
// an input error that names the line.
#include "analyzer/diagnose/gather.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_copy_dump();
    fuzz_write(FUZZ_HISTORY, data, size);
    Error error;
    Heap *heap = gather_open_heap(FUZZ_DUMP, (IndexOptions){.threads = 1, .must_rebuild = true}, &error);
    if (!heap && !strstr(error.message, FUZZ_HISTORY ": line")) fuzz_fail(error.message);
    if (!heap) return 0;
    heap_close(heap);
    fuzz_run("analyze FILE", FUZZ_DUMP, 0, size);
    return 0;
}
