#include "analyzer/views/sources.h"

#include "base/text.h"

#include <string.h>

static const struct {
    const char *key, *one, *several, *added; // Of some kinds, several files are no series but one whole.
} KINDS[SOURCE_KIND_COUNT] = {
    [SOURCE_DUMP] = {"dump", "a heap dump", NULL, "the owners and their chains"},
    [SOURCE_BASELINE] = {"baseline", "a baseline", NULL, "each owner's growth"},
    [SOURCE_GC_LOG] = {"gc_log", "a GC log", NULL, "collections"},
    [SOURCE_RECORDING] = {"recording", "a flight recording", NULL, "collections and samples"},
    [SOURCE_SAMPLES] = {"samples", "samples", NULL, "the JVM's counters over time"},
    [SOURCE_HISTOGRAM] = {"histogram", "a class histogram", "class histograms", "the objects of each class"},
    [SOURCE_NATIVE_MEMORY] = {"native_memory", "a native memory summary", "native memory summaries",
                              "the JVM's memory outside the heap"},
    [SOURCE_CRASH_LOG] = {"crash_log", "a crash log", NULL, "the cause and the last state of memory"},
    [SOURCE_THREAD_DUMP] = {"thread_dump", "a thread dump", "thread dumps", "the threads by name"},
    [SOURCE_FLAGS] = {"flags", "flags", NULL, "the JVM's limits"},
    [SOURCE_PROCESS_STATUS] = {"process_status", "the process's status", "copies of the process's status",
                               "the resident size"},
    [SOURCE_MEMORY_MAP] = {"memory_map", "a memory map", "memory maps", "the resident size"},
    [SOURCE_CGROUP] = {"cgroup", "the cgroup's figures", NULL, "the container's use and limit"},
    [SOURCE_OTHER] = {"other", NULL, NULL, NULL},
};

static const char *added_by(const Source *source) {
    return source->added ? source->added : KINDS[source->kind].added;
}

// Sources that people see as one line.
typedef struct {
    const Source *first, *last;
    size_t reports, files;
    DateKind date_kind; // the least sure
} Group;

static void add_line(DocNode *list, const Group *group, Arena *arena) {
    const Source *source = group->first;
    const char *files = group->files == 1 ? arena_format(arena, "`%s`", text_file_name(source->path))
                        : group->files == 2
                            ? arena_format(arena, "`%s` and `%s`", text_file_name(source->path),
                                           text_file_name(group->last->path))
                            : arena_format(arena, "`%s` and %s more", text_file_name(source->path),
                                           text_count(group->files - 1).text);
    if (source->set_aside) {
        doc_bullet(list, "%s: not weighed, as %s%s.", files, group->files > 1 ? "for each " : "",
                   source->set_aside);
        return;
    }
    bool is_series = group->reports > 1 && KINDS[source->kind].several;
    const char *dating =
        !is_series                            ? ""
        : group->date_kind == DATE_OF_FILE    ? " The times are those at which the files were written."
        : group->date_kind == DATE_ORDER_ONLY ? " They have no times, so there is an order but no rate."
                                              : "";
    doc_bullet(
        list, "%s: %s, with %s.%s", files,
        is_series ? arena_format(arena, "%s %s", text_count(group->reports).text, KINDS[source->kind].several)
                  : KINDS[source->kind].one,
        added_by(source), dating);
}

void view_sources(DocNode *parent, const Measurements *measurements) {
    DocNode *table =
        DOC_TABLE(parent, "files", NULL, {"path", ""}, {"kind", ""}, {"added", ""}, {"set_aside", ""});
    ARRAY(Group) groups = {0};
    Map places = {0};
    for (size_t i = 0; i < measurements->sources.count; i++) {
        const Source *source = &measurements->sources.items[i];
        size_t place = map_put_first(
            &places, map_mix(map_text_key(source->set_aside ? source->set_aside : ""), source->kind),
            groups.count);
        if (place == groups.count) ARRAY_PUSH(&groups, (Group){.first = source});
        Group *group = &groups.items[place];
        if (!group->last || strcmp(group->last->path, source->path) != 0) {
            group->files++;
            DOC_ROW(table, doc_text(source->path), doc_text(KINDS[source->kind].key),
                    doc_text(source->set_aside ? NULL : added_by(source)), doc_text(source->set_aside));
        }
        group->last = source;
        group->reports++;
        group->date_kind = MAX(group->date_kind, source->date_kind);
    }
    Arena arena = {0};
    DocNode *list = doc_list(parent, NULL, "Files");
    for (size_t i = 0; i < groups.count; i++) add_line(list, &groups.items[i], &arena);
    arena_destroy(&arena);
    map_destroy(&places);
    free(groups.items);
}
