#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void fill(Error *error, ErrorKind kind, const char *format,
                                                       va_list arguments) {
    // Formatted apart, so that the old message can be one of the arguments.
    Error filled = {.kind = kind};
    vsnprintf(filled.message, sizeof filled.message, format, arguments);
    *error = filled;
}

bool error_input(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fill(error, ERROR_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool error_environment(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fill(error, ERROR_ENVIRONMENT, format, arguments);
    va_end(arguments);
    return false;
}

bool error_errno(Error *error, const char *format, ...) {
    int cause = errno;
    bool bad_path = cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == EACCES ||
                    cause == ELOOP || cause == ENAMETOOLONG;
    va_list arguments;
    va_start(arguments, format);
    fill(error, bad_path ? ERROR_INPUT : ERROR_ENVIRONMENT, format, arguments);
    va_end(arguments);
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, ": %s", strerror(cause));
    return false;
}
