// Writes the files below into the current folder.
#include "base/output.h"
#include "cli/manual/manual.h"

#include <string.h>

static const struct {
    const char *name;
    void (*write)(FILE *stream, Arena *arena);
} FILES[] = {
    {"heapsift.1", manual_man_page},
    {"heapsift.bash", manual_bash},
    {"_heapsift", manual_zsh},
    {"heapsift.fish", manual_fish},
};

const char *manual_replace(Arena *arena, const char *text, char character, const char *replacement) {
    const char *found = strchr(text, character);
    if (!found) return text;
    return arena_format(arena, "%.*s%s%s", (int)(found - text), text, replacement,
                        manual_replace(arena, found + 1, character, replacement));
}

int main(void) {
    Error error = {0};
    for (size_t i = 0; i < COUNT_OF(FILES) && !error.kind; i++) {
        Output output;
        if (!output_open(&output, FILES[i].name, 0, &error)) break;
        Arena arena = {0};
        FILES[i].write(output.stream, &arena);
        arena_destroy(&arena);
        output_commit(&output, &error);
    }
    if (error.kind) fprintf(stderr, "heapsift-manual: %s\n", error.message);
    return error.kind;
}
