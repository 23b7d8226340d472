#include "base/machine.h"

#include "base/arena.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef ARRAY(const char *) Folders;

// How much of something a control group, of either version, has left.
typedef uint64_t GroupRoom(const char *folder, Arena *arena);

// What follows `key` in the first line that starts with it. NULL if there is none.
static char *find_line(const char *path, const char *key, Arena *arena) {
    FILE *file = fopen(path, "re");
    char line[4096], *found = NULL;
    while (file && !found && fgets(line, sizeof line, file))
        if (text_starts_with(line, key))
            found = arena_text_of(arena, line + strlen(key), strcspn(line + strlen(key), "\n"));
    if (file) fclose(file);
    return found;
}

static uint64_t read_number(const char *folder, const char *file, const char *key, uint64_t fallback,
                            Arena *arena) {
    const char *text = find_line(arena_format(arena, "%s/%s", folder, file), key, arena);
    return text && isdigit((unsigned char)text[strspn(text, " ")]) ? strtoull(text, NULL, 10) : fallback;
}

// Version 1 has its own keys for a group together with those below it.
static uint64_t read_statistic(const char *folder, const char *old_key, const char *key, Arena *arena) {
    uint64_t value = read_number(folder, "memory.stat", old_key, UINT64_MAX, arena);
    return value == UINT64_MAX ? read_number(folder, "memory.stat", key, 0, arena) : value;
}

// A group's usage includes file pages, which the kernel can take back. Anonymous pages and those of tmpfs
// (shmem) it cannot. Above memory.high a process is not killed, but it is slowed almost to a halt.
static uint64_t memory_room(const char *folder, Arena *arena) {
    static const char *const LIMITS[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    uint64_t limit = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++) {
        uint64_t stated = read_number(folder, LIMITS[i], "", UINT64_MAX, arena);
        limit = MIN(limit, stated);
    }
    uint64_t used = read_statistic(folder, "total_rss ", "anon ", arena) +
                    read_statistic(folder, "total_shmem ", "shmem ", arena);
    return limit - MIN(used, limit);
}

static uint64_t processor_room(const char *folder, Arena *arena) {
    char *both = find_line(arena_format(arena, "%s/cpu.max", folder), "", arena);
    uint64_t quota = both ? strtoull(both, &both, 10) : read_number(folder, "cpu.cfs_quota_us", "", 0, arena);
    uint64_t period =
        both ? strtoull(both, NULL, 10) : read_number(folder, "cpu.cfs_period_us", "", 0, arena);
    return quota && period ? (quota + period - 1) / period : UINT64_MAX;
}

// Any group above may have the tighter limit, and inside a container only the top one is mounted.
static void add_groups_above(Folders *folders, const char *mount, const char *group, Arena *arena) {
    char *path = arena_text(arena, group);
    for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
        *end = '\0';
        ARRAY_PUSH(folders, arena_format(arena, "%s%s", mount, path));
    }
}

// Each line of a process's `list` is ID:CONTROLLERS:GROUP. Version 2 names no controllers; version 1 names
// those that share a mount, in any order, and the mount is named after all of them or each. A root that is
// not the process's own may be that of another container, whose top group says nothing about it.
static void add_groups(Folders *folders, const char *list, const char *root, bool is_own_root,
                       const char *controller, Arena *arena) {
    FILE *file = fopen(list, "re");
    for (char line[4096]; file && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (!group || (*controllers && !strstr(arena_format(arena, ",%s,", controllers),
                                               arena_format(arena, ",%s,", controller))))
            continue;
        const char *mounts[] = {controllers, controller};
        for (size_t i = 0; i < (*controllers ? COUNT_OF(mounts) : 1); i++) {
            const char *mount = arena_format(arena, "%s/sys/fs/cgroup/%s", root, mounts[i]);
            if (is_own_root || (!text_starts_with(group, "/..") &&
                                access(arena_format(arena, "%s%s", mount, group), F_OK) == 0))
                add_groups_above(folders, mount, group, arena);
        }
    }
    if (file) fclose(file);
}

static uint64_t least_room(const char *root, const char *controller, GroupRoom *room_of, uint64_t room,
                           Arena *arena) {
    Folders folders = {0};
    add_groups(&folders, arena_format(arena, "%s/proc/self/cgroup", root), root, true, controller, arena);
    for (size_t i = 0; i < folders.count; i++) {
        uint64_t here = room_of(folders.items[i], arena);
        room = MIN(room, here);
    }
    free(folders.items);
    return room;
}

static GroupMemory read_group_memory(const char *folder, uint64_t limit, Arena *arena) {
    uint64_t old_charge = read_number(folder, "memory.usage_in_bytes", "", 0, arena);
    uint64_t old_kills = read_number(folder, "memory.oom_control", "oom_kill ", 0, arena);
    return (GroupMemory){
        .limit = limit,
        .charged = read_number(folder, "memory.current", "", old_charge, arena),
        .cache = read_statistic(folder, "total_active_file ", "active_file ", arena) +
                 read_statistic(folder, "total_inactive_file ", "inactive_file ", arena),
        .kills = read_number(folder, "memory.events", "oom_kill ", old_kills, arena),
    };
}

GroupMemory machine_group_memory_under(const char *root, pid_t pid) {
    // Version 1 writes "no limit" as a number near 2^63.
    uint64_t least = UINT64_C(1) << 60;
    Arena arena = {0};
    Folders folders = {0};
    const char *list = arena_format(&arena, "%s/proc/%d/cgroup", root, (int)pid);
    add_groups(&folders, list, root, false, "memory", &arena);
    add_groups(&folders, list, arena_format(&arena, "%s/proc/%d/root", root, (int)pid), true, "memory",
               &arena);
    GroupMemory memory = {0};
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        uint64_t old_limit = read_number(folder, "memory.limit_in_bytes", "", least, &arena);
        uint64_t limit = read_number(folder, "memory.max", "", old_limit, &arena);
        if (limit < least) memory = read_group_memory(folder, least = limit, &arena);
    }
    free(folders.items);
    arena_destroy(&arena);
    return memory;
}

GroupMemory machine_group_memory(pid_t pid) {
    return machine_group_memory_under("", pid);
}

uint64_t machine_free_memory_under(const char *root) {
    Arena arena = {0};
    uint64_t kilobytes = read_number(root, "proc/meminfo", "MemAvailable:", UINT64_MAX / 1024, &arena);
    uint64_t room = least_room(root, "memory", memory_room, 1024 * kilobytes, &arena);
    arena_destroy(&arena);
    return room;
}

unsigned machine_processors_under(const char *root) {
    Arena arena = {0};
    uint64_t room = least_room(root, "cpu", processor_room, os_allowed_processors(), &arena);
    arena_destroy(&arena);
    return (unsigned)room;
}

uint64_t machine_free_memory(void) {
    struct rlimit data;
    uint64_t room = machine_free_memory_under(""), installed = os_installed_memory();
    // Without /proc nothing says how much is in use.
    if (room > installed) room = installed / 2;
    // That limit also counts what is only reserved, such as the stacks of threads.
    return getrlimit(RLIMIT_DATA, &data) == 0 ? MIN(room, data.rlim_cur / 2) : room;
}

uint64_t machine_free_disk(const char *folder) {
    struct statvfs disk;
    // Some network file systems state no size.
    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0) return UINT64_MAX;
    uint64_t room = (uint64_t)disk.f_bavail * (uint64_t)disk.f_frsize;
    uint64_t in_memory = os_is_memory_folder(folder) ? machine_free_memory() / 2 : UINT64_MAX;
    return MIN(room, in_memory);
}

unsigned machine_processors(void) {
    return machine_processors_under("");
}
