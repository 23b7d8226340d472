#include "analyzer/gclog/rotation.h"

#include "analyzer/gclog/scan.h"
#include "base/output.h"
#include "base/text.h"

#include <dirent.h>
#include <sys/stat.h>

static bool take_suffix(GcText *name, const char *suffix) {
    size_t length = strlen(suffix);
    if (gc_text_length(*name) <= length || memcmp(name->end - length, suffix, length) != 0) return false;
    name->end -= length;
    return true;
}

// What the names of a set have in common.
static GcText stem_of(const char *path, bool *is_current) {
    GcText name = {text_file_name(path), path + strlen(path)};
    if (!take_suffix(&name, ".gz")) take_suffix(&name, ".zst");
    *is_current = take_suffix(&name, ".current");
    GcText stem = name;
    while (stem.end > stem.at && gc_is_digit(stem.end[-1])) stem.end--;
    bool is_date = name.end - stem.end == (int)strlen("20260301");
    if (stem.end < name.end && take_suffix(&stem, is_date ? "-" : ".")) return stem;
    *is_current = true;
    return name;
}

bool gc_rotation_is_current(const char *name) {
    bool is_current;
    stem_of(name, &is_current);
    return is_current;
}

static bool has_file(const GcPaths *paths, const char *path) {
    for (size_t i = 0; i < paths->count; i++)
        if (output_same_file(paths->items[i], path)) return true;
    return false;
}

void gc_rotation_add_set(GcPaths *paths, const char *path, Arena *arena) {
    bool is_current;
    GcText stem = stem_of(path, &is_current);
    const char *prefix = arena_text_of(arena, path, (size_t)(stem.at - path));
    DIR *folder = strcmp(path, "-") == 0 ? NULL : opendir(*prefix ? prefix : ".");
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        GcText other = stem_of(entry->d_name, &is_current);
        if (gc_text_length(other) != gc_text_length(stem) ||
            memcmp(other.at, stem.at, gc_text_length(stem)) != 0)
            continue;
        const char *sibling = arena_format(arena, "%s%s", prefix, entry->d_name);
        struct stat status;
        if (stat(sibling, &status) == 0 && S_ISREG(status.st_mode) && !has_file(paths, sibling))
            ARRAY_PUSH(paths, sibling);
    }
    closedir(folder);
}
