#include "hprof/members.h"

#include <string.h>

enum { SHORTEST_MEMBER = 20, SIGNATURE_BYTES = 4, RESERVED_FLAGS = 0xE0 };

// The offset of the first signature from `offset` on, or `size`.
static size_t find_signature(const uint8_t *packed, size_t size, size_t offset) {
    for (; offset + SIGNATURE_BYTES <= size; offset++) {
        const uint8_t *at = memchr(packed + offset, 0x1f, size - offset - (SIGNATURE_BYTES - 1));
        if (!at) break;
        offset = (size_t)(at - packed);
        if (at[1] == 0x8b && at[2] == 8 && !(at[3] & RESERVED_FLAGS)) return offset;
    }
    return size;
}

MemberGroups members_guess(const uint8_t *packed, size_t packed_size, size_t least, size_t most) {
    MemberGroups groups = {0};
    MemberGroup group = {0};
    for (size_t end = 0; (end = find_signature(packed, packed_size, end + SHORTEST_MEMBER)) < packed_size;) {
        const uint8_t *field = packed + end - 4;
        uint32_t stated = field[0] | field[1] << 8 | field[2] << 16 | (uint32_t)field[3] << 24;
        if (stated > most - group.size) continue;
        group.size += stated;
        if (group.size < least) continue;
        group.packed_size = end - group.packed_offset;
        ARRAY_PUSH(&groups, group);
        group = (MemberGroup){.packed_offset = end, .offset = group.offset + group.size};
    }
    return groups;
}
