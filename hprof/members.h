// Guesses where gzip members end without unpacking them: where the signature of a header follows the last
// field of a trailer, which is the member's unpacked size. Packed data may look the same, so only unpacking
// can prove a guess.
#pragma once

#include "base/memory.h"

#include <stdint.h>

// One member, or several small ones. Offsets count from the start of the first group.
typedef struct {
    size_t packed_offset, packed_size;
    uint64_t offset;
    size_t size;
} MemberGroup;

typedef ARRAY(MemberGroup) MemberGroups;

// `packed` starts with a member. Each group starts where the one before ends, and unpacks to between `least`
// and `most` bytes.
MemberGroups members_guess(const uint8_t *packed, size_t packed_size, size_t least, size_t most);
