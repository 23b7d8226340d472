// Unified logging: -Xlog[:SELECTORS[:OUTPUT[:DECORATORS[:OPTIONS]]]]. Every message is at the level "info".
#pragma once

#include "base/error.h"

// `text` is what follows "-Xlog:".
bool log_configure(const char *text, Error *error);
bool log_is_configured(void);
// `tags` is a list such as "gc,heap".
void log_line(const char *tags, const char *format, ...) __attribute__((format(printf, 2, 3)));
