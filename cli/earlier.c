#include "cli/earlier.h"

#include "analyzer/gate/direct_rules.h"
#include "cli/session.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    bool with_owners;
    Baseline *baseline;
} Loading;

static bool summarize(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)reply, (void)error;
    Loading *loading = context;
    baseline_destroy(loading->baseline);
    loading->baseline = baseline_of_heap(query, direct_memory_used(query), loading->with_owners);
    loading->baseline->path = options->arguments.items[0];
    return true;
}

Baseline *earlier_load(const char *path, const Options *options, bool with_owners, Error *error) {
    // A pipe can be read only once, and `git show main:baseline.json` is what comes through one.
    struct stat status;
    bool is_pipe = strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
    if (is_pipe || baseline_is_file(path)) return baseline_read(path, error);
    Options own = *options;
    own.arguments = (Words){&path, 1, 1};
    own.index = NULL;
    own.dump = 0;
    Loading loading = {.with_owners = with_owners};
    Reply unused = {.document = doc_create()};
    bool ok = session_answer(&own, &unused, summarize, &loading, error);
    doc_destroy(unused.document);
    if (ok) return loading.baseline;
    baseline_destroy(loading.baseline);
    return NULL;
}
