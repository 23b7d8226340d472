#include "base/terminal.h"

#include "base/os.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80 };

unsigned terminal_width(int descriptor) {
    if (!isatty(descriptor)) return 0;
    const char *columns = getenv("COLUMNS");
    long asked = columns ? strtol(columns, NULL, 10) : 0;
    if (asked > 0 && asked <= USHRT_MAX) return (unsigned)asked;
    unsigned width = os_terminal_columns(descriptor);
    return width ? width : USUAL_WIDTH;
}

bool terminal_has_escapes(int descriptor) {
    const char *name = getenv("TERM");
    return isatty(descriptor) && !(name && strcmp(name, "dumb") == 0);
}

bool terminal_has_colour(int descriptor) {
    const char *refusal = getenv("NO_COLOR");
    return terminal_has_escapes(descriptor) && !(refusal && *refusal);
}
