// The plain bytes of a packed or piped dump, in nameless files. The kernel writes a file for one thread at a
// time, so stripes of the dump are spread over several.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

enum { STRIPE_BYTES = 256 * 1024, STRIPE_FILES = 8 };

typedef struct PlainCopy PlainCopy;

// `name` is the dump's, for messages, and must outlive the copy. Returns NULL on failure.
PlainCopy *plain_copy_create(const char *name, const char *folder, Error *error);
// Accepts NULL.
void plain_copy_destroy(PlainCopy *copy);

// Threads may share the copy.
bool plain_copy_write(const PlainCopy *copy, const uint8_t *bytes, size_t count, uint64_t offset,
                      Error *error);
// As pread(), and so it may give fewer bytes.
ssize_t plain_copy_read(const PlainCopy *copy, uint8_t *bytes, size_t count, uint64_t offset);
