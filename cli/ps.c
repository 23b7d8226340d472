// `ps`: the JVMs on this machine. None of them feels it.
#include "analyzer/live/launch.h"
#include "base/machine.h"
#include "base/os.h"
#include "base/text.h"
#include "cli/commands.h"

typedef struct {
    DocNode *table;
    size_t count, hidden, without_counters;
} Listing;

static DocValue bytes_if_known(uint64_t bytes) {
    return bytes ? doc_bytes(bytes) : doc_null();
}

static void add_jvm(void *context, Jvm *jvm) {
    Listing *listing = context;
    Launch launch = launch_read(jvm);
    const char *user = os_user_name(jvm->user);
    bool has_counters = jvm->counters.count > 0;
    DOC_ROW(listing->table, doc_count((uint64_t)jvm->pid),
            doc_text(arena_format(&jvm->arena, "%d", (int)jvm->pid)),
            doc_text(user ? user : arena_format(&jvm->arena, "%u", (unsigned)jvm->user)),
            doc_text(launch.java_version), doc_seconds(MAX(jvm_now() - jvm->start_date, 0.0)),
            has_counters ? doc_bytes(counters_gauges(&jvm->counters).heap_used) : doc_null(),
            bytes_if_known(launch_heap_limit(&launch, jvm)),
            bytes_if_known(jvm_status_number(jvm_read(jvm, "status", NULL, &jvm->arena), "VmRSS")),
            bytes_if_known(machine_group_memory(jvm->pid).limit), doc_count((uint64_t)jvm->inner_pid),
            doc_name(launch.main));
    listing->count++;
    listing->hidden += !jvm->home;
    listing->without_counters += jvm->home && !has_counters;
}

bool command_ps(const Options *options, Reply *reply, Error *error) {
    (void)options;
    if (!jvm_check_system(error)) return false;
    DocNode *document = doc_label(reply->document, "Running JVMs");
    // People copy the id, so it has no separators.
    Listing listing = {.table = DOC_TABLE(document, "rows", "", {"pid", NULL}, {NULL, "PID"},
                                          {"user", "User"}, {"java_version", "Java"}, {"uptime", "Uptime"},
                                          {"heap_used", "Heap"}, {"heap_limit", "Max heap"},
                                          {"resident", "Resident"}, {"container_limit", "Container"},
                                          {"inner_pid", NULL}, {"main", "Main"})};
    jvm_visit_all(add_jvm, &listing);
    if (listing.count == 0)
        doc_paragraph(document, NULL,
                      "No JVM runs here. A sidecar sees one only if it shares its process namespace.");
    if (listing.hidden) doc_paragraph(document, NULL, "Run as root to see more of other users' JVMs.");
    if (listing.without_counters)
        doc_paragraph(document, NULL,
                      "A JVM with no heap shown keeps no counters, as under `-XX:+PerfDisableSharedMem`. "
                      "`watch` works without them.");
    return true;
}
