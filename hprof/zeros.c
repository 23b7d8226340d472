#include "hprof/zeros.h"

#include "base/memory.h"

uint64_t hprof_start_of_zeros(const HprofFile *file, uint64_t end) {
    enum { STEP_BYTES = 64 * 1024 };
    HprofWindow window = {.file = file};
    for (size_t count = 0; count == 0 && end > 0;) {
        count = MIN(end, STEP_BYTES);
        const uint8_t *bytes = hprof_window_at(&window, end - count, count);
        for (; bytes && count > 0 && bytes[count - 1] == 0; count--) end--;
    }
    hprof_window_destroy(&window);
    return end;
}

HprofDamage hprof_damage_locate(const HprofFile *file, HprofDamage found) {
    // Fewer zeros can be a field of a record that is damaged in another way.
    enum { LEAST_ZEROS = 32 };
    // The zeros may start inside the item that was found: in an object's head, or anywhere in a class.
    enum { OBJECT_REACH = 50, CLASS_REACH = 512 };
    HprofWindow window = {.file = file};
    const uint8_t *tag = hprof_window_at(&window, found.offset, 1);
    bool is_class = tag && *tag == HPROF_CLASS;
    hprof_window_destroy(&window);
    uint64_t end = MIN(found.offset + (is_class ? CLASS_REACH : OBJECT_REACH), file->size),
             start = hprof_start_of_zeros(file, end);
    bool is_zeros = start <= found.offset || end - start >= LEAST_ZEROS;
    return is_zeros ? (HprofDamage){HPROF_ZEROS, MIN(start, found.offset)} : found;
}
