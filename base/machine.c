#include "base/machine.h"

#include "base/arena.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// The two versions of control groups. A group's usage includes file pages, which the kernel can take back.
static const struct {
    const char *controller; // as /proc/self/cgroup names it
    const char *mount, *limit_file, *anonymous_key;
} CGROUPS[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "anon "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
};

// What follows `key` in the first line that starts with it or, with `anywhere`, has it. NULL if there is
// none.
static char *find_line(const char *path, const char *key, bool anywhere, Arena *arena) {
    FILE *file = fopen(path, "re");
    char line[4096], *found = NULL;
    while (file && !found && fgets(line, sizeof line, file)) {
        const char *at = strstr(line, key);
        if (at && (anywhere || at == line))
            found = arena_text_of(arena, at + strlen(key), strcspn(at + strlen(key), "\n"));
    }
    if (file) fclose(file);
    return found;
}

static uint64_t find_number(const char *path, const char *key, uint64_t fallback, Arena *arena) {
    const char *text = find_line(path, key, false, arena);
    return text && isdigit((unsigned char)text[strspn(text, " ")]) ? strtoull(text, NULL, 10) : fallback;
}

uint64_t machine_free_memory_under(const char *root) {
    Arena arena = {0};
    uint64_t room = 1024 * find_number(arena_format(&arena, "%s/proc/meminfo", root),
                                       "MemAvailable:", UINT64_MAX / 1024, &arena);
    for (size_t i = 0; i < COUNT_OF(CGROUPS); i++) {
        char *group =
            find_line(arena_format(&arena, "%s/proc/self/cgroup", root), CGROUPS[i].controller, true, &arena);
        // Any group above may have the tighter limit, and inside a container only the top one is mounted.
        for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
            *end = '\0';
            const char *folder = arena_format(&arena, "%s%s%s", root, CGROUPS[i].mount, group);
            uint64_t limit = find_number(arena_format(&arena, "%s/%s", folder, CGROUPS[i].limit_file), "",
                                         UINT64_MAX, &arena);
            uint64_t used = find_number(arena_format(&arena, "%s/memory.stat", folder),
                                        CGROUPS[i].anonymous_key, 0, &arena);
            room = MIN(room, limit - MIN(used, limit));
        }
    }
    arena_destroy(&arena);
    return room;
}

uint64_t machine_free_memory(void) {
    return machine_free_memory_under("");
}
