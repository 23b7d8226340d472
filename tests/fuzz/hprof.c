// Any bytes as a dump: they must give an input error that names the place, or a sound index that adds up and
// answers a command. The header's time, which means nothing to the reader, picks the model and the command.
#include "analyzer/diagnose/gather.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void check_totals(const Heap *heap) {
    uint64_t shallow = 0, retained = 0;
    for (ObjectIndex object = 0; object < heap->object_count; object++) {
        if (heap_reachability(heap, object) == REACH_NONE) continue;
        shallow += heap_get(heap, COLUMN_SHALLOW, object);
        if (heap_above(heap, COLUMN_DOMINATOR, object) == NO_OBJECT)
            retained += heap_get(heap, COLUMN_RETAINED, object);
    }
    if (shallow != summary_bytes(&heap->summary) || retained != shallow) fuzz_fail("the sizes do not add up");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t choices[3] = {0};
    if (size >= HPROF_HEADER_BYTES)
        memcpy(choices, data + HPROF_HEADER_BYTES - sizeof choices, sizeof choices);
    fuzz_write(FUZZ_DUMP, data, size);
    IndexOptions options = {.model = choices[0] % HEAP_MODEL_COUNT, .threads = 1, .must_rebuild = true};
    Error error;
    Heap *heap = gather_open_heap(FUZZ_DUMP, options, &error);
    if (!heap) {
        if (error.kind != ERROR_INPUT || !strstr(error.message, FUZZ_DUMP ":")) fuzz_fail(error.message);
        return 0;
    }
    check_totals(heap);
    HprofId address = heap_get(heap, COLUMN_ADDRESS, choices[1] % heap->object_count);
    heap_close(heap);
    fuzz_ask(FUZZ_DUMP, HEAP_MODELS[options.model].name, address, choices[2]);
    return 0;
}
