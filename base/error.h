// Errors are values: a function that can fail returns false (or NULL) and fills the caller's Error.
#pragma once

#include <stdbool.h>

// The values are the process's exit statuses.
typedef enum { ERROR_NONE = 0, ERROR_INPUT = 2, ERROR_ENVIRONMENT = 3 } ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024];
} Error;

// Each of these returns false, so that a caller can write `return error_input(...)`.

// Bad usage or bad input. The message names the file, the place and the cause.
bool error_input(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The disk, the memory or another part of the machine failed.
bool error_environment(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Appends the text of errno. A missing or forbidden file is bad input; the rest is the environment's fault.
bool error_errno(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
