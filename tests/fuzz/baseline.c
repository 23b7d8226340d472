// Any bytes as a baseline for the dump that HEAPSIFT_FUZZ_DUMP names: they must give a report or an input
// error.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_copy_dump();
    fuzz_write(FUZZ_INPUT, data, size);
    fuzz_run(size % 2 ? "diff " FUZZ_INPUT " FILE" : "analyze FILE --baseline " FUZZ_INPUT, FUZZ_DUMP, 0,
             size / 2);
    return 0;
}
