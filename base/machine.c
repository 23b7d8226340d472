#include "base/machine.h"

#include "base/arena.h"
#include "base/memory.h"

#include <ctype.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statfs.h>

// A control group, of either version, says through its files how much of something is left.
typedef struct {
    const char *name; // as /proc/self/cgroup has it
    const char *mount;
    uint64_t (*room)(const char *folder, Arena *arena);
} Controller;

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

static uint64_t read_number(const char *folder, const char *file, const char *key, uint64_t fallback,
                            Arena *arena) {
    const char *text = find_line(arena_format(arena, "%s/%s", folder, file), key, false, arena);
    return text && isdigit((unsigned char)text[strspn(text, " ")]) ? strtoull(text, NULL, 10) : fallback;
}

// A group's usage includes file pages, which the kernel can take back, so only the anonymous ones count.
static uint64_t memory_room(const char *folder, Arena *arena) {
    uint64_t limit = read_number(folder, "memory.max", "",
                                 read_number(folder, "memory.limit_in_bytes", "", UINT64_MAX, arena), arena);
    uint64_t used = read_number(folder, "memory.stat", "anon ",
                                read_number(folder, "memory.stat", "total_rss ", 0, arena), arena);
    return limit - MIN(used, limit);
}

static uint64_t processor_room(const char *folder, Arena *arena) {
    char *both = find_line(arena_format(arena, "%s/cpu.max", folder), "", false, arena);
    uint64_t quota = both ? strtoull(both, &both, 10) : read_number(folder, "cpu.cfs_quota_us", "", 0, arena);
    uint64_t period =
        both ? strtoull(both, NULL, 10) : read_number(folder, "cpu.cfs_period_us", "", 0, arena);
    return quota && period ? (quota + period - 1) / period : UINT64_MAX;
}

static const Controller MEMORY[] = {{"::", "", memory_room}, {":memory:", "/memory", memory_room}, {0}};
static const Controller PROCESSORS[] = {{"::", "", processor_room},
                                        {":cpu:", "/cpu", processor_room},
                                        {":cpu,cpuacct:", "/cpu", processor_room},
                                        {0}};

static uint64_t least_room(const char *root, const Controller *controllers, uint64_t room, Arena *arena) {
    for (const Controller *controller = controllers; controller->name; controller++) {
        char *group =
            find_line(arena_format(arena, "%s/proc/self/cgroup", root), controller->name, true, arena);
        // Any group above may have the tighter limit, and inside a container only the top one is mounted.
        for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
            *end = '\0';
            uint64_t here = controller->room(
                arena_format(arena, "%s/sys/fs/cgroup%s%s", root, controller->mount, group), arena);
            room = MIN(room, here);
        }
    }
    return room;
}

uint64_t machine_free_memory_under(const char *root) {
    Arena arena = {0};
    uint64_t kilobytes = read_number(root, "proc/meminfo", "MemAvailable:", UINT64_MAX / 1024, &arena);
    uint64_t room = least_room(root, MEMORY, 1024 * kilobytes, &arena);
    arena_destroy(&arena);
    return room;
}

unsigned machine_processors_under(const char *root) {
    Arena arena = {0};
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    uint64_t room = least_room(root, PROCESSORS, (uint64_t)count, &arena);
    arena_destroy(&arena);
    return (unsigned)room;
}

uint64_t machine_free_memory(void) {
    struct rlimit data;
    uint64_t room = machine_free_memory_under("");
    // That limit also counts what is only reserved, such as the stacks of threads.
    return getrlimit(RLIMIT_DATA, &data) == 0 ? MIN(room, data.rlim_cur / 2) : room;
}

uint64_t machine_free_disk(const char *folder) {
    struct statfs disk;
    // Some network file systems state no size.
    if (statfs(folder, &disk) != 0 || disk.f_blocks == 0) return UINT64_MAX;
    uint64_t room = (uint64_t)disk.f_bavail * (uint64_t)disk.f_frsize;
    uint64_t in_memory = disk.f_type == TMPFS_MAGIC ? machine_free_memory() / 2 : UINT64_MAX;
    return MIN(room, in_memory);
}

unsigned machine_processors(void) {
    return machine_processors_under("");
}
