// Reading big-endian bytes. A read past the end gives zeros and sets `overrun`, so callers check once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *at; // NULL stands for an absent attribute.
    size_t left;
    bool overrun;
} Bytes;

static inline uint16_t be16(const uint8_t *at) {
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t be32(const uint8_t *at) {
    return (uint32_t)be16(at) << 16 | be16(at + 2);
}

static inline Bytes bytes_take(Bytes *bytes, size_t count) {
    if (count > bytes->left || !bytes->at) {
        bytes->left = 0;
        bytes->overrun = true;
        return (Bytes){.overrun = true};
    }
    Bytes part = {.at = bytes->at, .left = count};
    bytes->at += count;
    bytes->left -= count;
    return part;
}

static inline uint8_t bytes_u1(Bytes *bytes) {
    Bytes part = bytes_take(bytes, 1);
    return part.at ? *part.at : 0;
}

static inline uint16_t bytes_u2(Bytes *bytes) {
    Bytes part = bytes_take(bytes, 2);
    return part.at ? be16(part.at) : 0;
}

static inline uint32_t bytes_u4(Bytes *bytes) {
    Bytes part = bytes_take(bytes, 4);
    return part.at ? be32(part.at) : 0;
}
