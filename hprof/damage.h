// Where a dump stops making sense, and why. What lies before that is read as if the file were cut there.
#pragma once

#include <stdint.h>

// Indexes store these numbers.
typedef enum {
    HPROF_SOUND, // though it may be truncated
    HPROF_BAD_RECORD,
    HPROF_BAD_ITEM,
    HPROF_ZEROS,
    HPROF_BAD_PACKING,
    HPROF_BAD_PACKING_EARLIER, // the unpacker noticed it late, so some of the bytes before are wrong too
    HPROF_CAUSE_COUNT
} HprofCause;

typedef struct {
    HprofCause cause;
    uint64_t offset; // in the unpacked dump
} HprofDamage;

typedef struct HprofFile HprofFile;

// Such as "only zeros follow".
const char *hprof_cause_text(HprofCause cause);
// Zeros are found only where a tag is due, which is after their start. This moves such damage back to it.
HprofDamage hprof_damage_locate(const HprofFile *file, HprofDamage found);
// Where the run of zeros starts that ends at `end`.
uint64_t hprof_start_of_zeros(const HprofFile *file, uint64_t end);
