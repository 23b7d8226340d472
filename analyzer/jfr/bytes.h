// The numbers and strings of a recording, read with their bounds checked.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A read past the end gives 0 and sets `failed`, so a caller checks once, after several reads.
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} JfrBytes;

// A string's first byte.
typedef enum { JFR_NULL, JFR_EMPTY, JFR_POOLED, JFR_UTF8, JFR_CHARS, JFR_LATIN1 } JfrEncoding;

static inline size_t jfr_bytes_left(const JfrBytes *bytes) {
    return (size_t)(bytes->end - bytes->at);
}

static inline void jfr_bytes_fail(JfrBytes *bytes) {
    bytes->at = bytes->end;
    bytes->failed = true;
}

static inline void jfr_bytes_skip(JfrBytes *bytes, uint64_t count) {
    if (count > jfr_bytes_left(bytes))
        jfr_bytes_fail(bytes);
    else
        bytes->at += count;
}

static inline uint8_t jfr_bytes_byte(JfrBytes *bytes) {
    if (bytes->at < bytes->end) return *bytes->at++;
    bytes->failed = true;
    return 0;
}

// Seven bits to a byte, the lowest first. A ninth byte gives all its eight.
static inline uint64_t jfr_bytes_number(JfrBytes *bytes) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint8_t byte = jfr_bytes_byte(bytes);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
    return number | (uint64_t)jfr_bytes_byte(bytes) << 56;
}

// The number of things that follow, each of which takes a byte or more.
static inline size_t jfr_bytes_count(JfrBytes *bytes) {
    uint64_t count = jfr_bytes_number(bytes);
    if (count <= jfr_bytes_left(bytes)) return count;
    jfr_bytes_fail(bytes);
    return 0;
}
