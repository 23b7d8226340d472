#include "analyzer/run/kept.h"

#include "base/output.h"

#include <string.h>
#include <sys/stat.h>

enum { LINE_BYTES = 80 };

static bool describe(const char *path, char line[LINE_BYTES]) {
    struct stat status;
    return stat(path, &status) == 0 &&
           snprintf(line, LINE_BYTES, "%lld bytes, changed at %lld.%09ld\n", (long long)status.st_size,
                    (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec) > 0;
}

bool kept_may_replace(const char *receipt, const char *path, Error *error) {
    char wanted[LINE_BYTES], line[LINE_BYTES];
    FILE *file = describe(path, wanted) ? fopen(receipt, "re") : NULL;
    bool is_listed = false;
    while (file && !is_listed && fgets(line, sizeof line, file)) is_listed = strcmp(line, wanted) == 0;
    if (file) fclose(file);
    return is_listed || output_may_replace(path, 0, error);
}

bool kept_record(const char *receipt, const char *const *paths, size_t count, Error *error) {
    Output output;
    if (!output_open(&output, receipt, 0, error)) return false;
    char line[LINE_BYTES];
    for (size_t i = 0; i < count; i++)
        if (describe(paths[i], line)) fputs(line, output.stream);
    return output_commit(&output, error);
}
