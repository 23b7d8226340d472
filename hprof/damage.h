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

// Such as "only zeros follow".
const char *hprof_cause_text(HprofCause cause);
