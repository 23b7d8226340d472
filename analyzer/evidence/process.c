// What Linux tells of a process and its container: /proc/PID/status, smaps and smaps_rollup, and the cgroup's
// memory files of either version.
#include "analyzer/evidence/process.h"

#include "analyzer/evidence/fields.h"

// ---- status

typedef struct {
    bool has_resident;
} Status;

static bool status_begins(GcText line, const void *open) {
    const Status *status = open;
    uint64_t bytes;
    // `grep VmRSS` leaves one line for each time.
    if (gc_scan(&line, "VmRSS:")) return field_size(&line, &bytes) && (!status || status->has_resident);
    return gc_scan(&line, "Tgid:") && field_count(&line, &bytes);
}

static void status_take(Report *report, GcText line) {
    Status *status = report->state;
    JvmIdentity *jvm = &report_source(report)->jvm;
    uint64_t number;
    if (gc_scan(&line, "Tgid:") && field_count(&line, &number) && jvm->start_date <= 0) jvm->pid = number;
    if (gc_scan(&line, "NSpid:"))
        while (field_count(&line, &number))
            if (number != jvm->pid) jvm->inner_pid = number;
    if (gc_scan(&line, "VmRSS:") && field_size(&line, &number)) {
        status->has_resident = true;
        report_add(report, LEVEL_RESIDENT, number);
    }
    if (gc_scan(&line, "RssFile:") && field_size(&line, &number))
        report_add(report, LEVEL_RESIDENT_FILES, number);
    if (gc_scan(&line, "VmSwap:") && field_size(&line, &number)) report_add(report, LEVEL_SWAPPED, number);
    if (gc_scan(&line, "Threads:") && field_count(&line, &number)) report_add(report, LEVEL_THREADS, number);
}

const ReportFormat STATUS_FORMAT = {.kind = SOURCE_PROCESS_STATUS,
                                    .state_size = sizeof(Status),
                                    .begins = status_begins,
                                    .take = status_take};

// ---- smaps

typedef enum { MAPPING_ANONYMOUS, MAPPING_FILE, MAPPING_SHARED_HEAP, MAPPING_ROLLUP } MappingKind;

typedef struct {
    uint64_t start; // of the last mapping
    MappingKind kind;
    uint64_t last_resident, resident, files, swapped, shared_heap;
    bool has_sizes;
} MemoryMap;

static bool scan_mapping(GcText *line, uint64_t *start, uint64_t *end) {
    if (!field_hex(line, start) || !gc_scan(line, "-") || !field_hex(line, end) || *end <= *start)
        return false;
    GcText rights = field_word(line);
    return gc_text_length(rights) == 4 && (rights.end[-1] == 'p' || rights.end[-1] == 's');
}

static bool map_begins(GcText line, const void *open) {
    const MemoryMap *map = open;
    uint64_t start, end;
    return scan_mapping(&line, &start, &end) && (!map || start <= map->start);
}

static void take_mapping(Report *report, MemoryMap *map, GcText line, uint64_t end) {
    for (int column = 0; column < 3; column++) field_word(&line);
    GcText name = field_trim(line);
    map->kind = report_is(name, "[rollup]")      ? MAPPING_ROLLUP
                : report_has(name, ":java_heap") ? MAPPING_SHARED_HEAP
                : gc_peek(name) == '/'           ? MAPPING_FILE
                                                 : MAPPING_ANONYMOUS;
    // The start of the heap may be mapped from the archive of shared classes.
    if (map->kind <= MAPPING_FILE)
        ARRAY_PUSH(&report->into->mappings, (Mapping){map->start, end, 0, measurements_source(report->into)});
}

static void map_take(Report *report, GcText line) {
    MemoryMap *map = report->state;
    GcText rest = line;
    uint64_t start, number;
    if (scan_mapping(&rest, &start, &number)) {
        map->start = start;
        map->last_resident = 0;
        take_mapping(report, map, rest, number);
    } else if (map->kind == MAPPING_SHARED_HEAP) {
        // ZGC maps its heap up to three times, and only the proportional size counts each page once.
        if (gc_scan(&line, "Pss:") && field_size(&line, &number)) map->shared_heap += number;
    } else if (gc_scan(&line, "Rss:") && field_size(&line, &number)) {
        map->has_sizes = true;
        map->resident += map->last_resident = number;
        if (map->kind != MAPPING_ROLLUP)
            report->into->mappings.items[report->into->mappings.count - 1].resident = number;
    } else if (gc_scan(&line, "Anonymous:") && field_size(&line, &number)) {
        map->files += map->last_resident - MIN(number, map->last_resident);
    } else if (gc_scan(&line, "Swap:") && field_size(&line, &number)) {
        map->swapped += number;
    }
}

static void map_end(Report *report) {
    const MemoryMap *map = report->state;
    if (!map->has_sizes) {
        report_source(report)->set_aside = "it has no resident sizes, which `/proc/PID/smaps` has";
        return;
    }
    report_add(report, LEVEL_RESIDENT, map->resident + map->shared_heap);
    report_add(report, LEVEL_RESIDENT_FILES, map->files);
    report_add(report, LEVEL_SWAPPED, map->swapped);
    if (map->shared_heap > 0) report_add(report, LEVEL_HEAP_RESIDENT, map->shared_heap);
}

const ReportFormat MEMORY_MAP_FORMAT = {
    SOURCE_MEMORY_MAP, sizeof(MemoryMap), map_begins, map_take, map_end, NULL, false};

// ---- cgroup

// What a file holds alone, or what has that name in memory.stat, memory.events or memory.oom_control.
static const struct {
    const char *name;
    Level level;
    bool is_limit;
} CGROUP_FIGURES[] = {
    {"memory.current", LEVEL_CONTAINER, false},
    {"memory.usage_in_bytes", LEVEL_CONTAINER, false},
    {"memory.max", LEVEL_CONTAINER, true},
    {"memory.limit_in_bytes", LEVEL_CONTAINER, true},
    {"hierarchical_memory_limit", LEVEL_CONTAINER, true},
    {"inactive_file", LEVEL_CONTAINER_CACHE, false},
    {"active_file", LEVEL_CONTAINER_CACHE, false},
    {"oom_kill", LEVEL_OOM_KILLS, false},
};

typedef struct {
    unsigned seen; // a bit for each of the figures
    uint64_t values[LEVEL_COUNT];
    bool is_known[LEVEL_COUNT];
} Cgroup;

// "oom_kill 1", or as `grep .` prints it, "/sys/fs/cgroup/memory.max:max" and "memory.stat:active_file 0"
static size_t scan_cgroup_figure(GcText line, uint64_t *value) {
    if (gc_peek(line) == '/' || gc_peek(line) == '.')
        while (gc_scan_past(&line, "/")) continue;
    GcText inner = line;
    if (report_starts(line, "memory.") && !report_has(line, ".local:") && gc_scan_past(&inner, ":") &&
        report_has(inner, " "))
        line = inner;
    for (size_t i = 0; i < COUNT_OF(CGROUP_FIGURES); i++) {
        GcText rest = line;
        if (!gc_scan(&rest, CGROUP_FIGURES[i].name) || !(gc_scan(&rest, ":") || gc_scan(&rest, " ")))
            continue;
        *value = 0;
        rest = field_trim(rest);
        // Version 1 says that there is no limit by a huge number.
        if (field_count(&rest, value) ? rest.at == rest.end
                                      : report_is(rest, "max") || gc_is_digit(gc_peek(rest)))
            return i;
    }
    return COUNT_OF(CGROUP_FIGURES);
}

static bool cgroup_begins(GcText line, const void *open) {
    const Cgroup *cgroup = open;
    uint64_t value;
    size_t row = scan_cgroup_figure(line, &value);
    return row < COUNT_OF(CGROUP_FIGURES) && (!cgroup || cgroup->seen >> row & 1);
}

static void cgroup_take(Report *report, GcText line) {
    Cgroup *cgroup = report->state;
    uint64_t value;
    size_t row = scan_cgroup_figure(line, &value);
    if (row == COUNT_OF(CGROUP_FIGURES)) return;
    Level level = CGROUP_FIGURES[row].level;
    cgroup->seen |= 1U << row;
    if (CGROUP_FIGURES[row].is_limit) {
        report_source(report)->limits[level] = value;
        return;
    }
    cgroup->values[level] += value;
    cgroup->is_known[level] = true;
}

static void cgroup_end(Report *report) {
    const Cgroup *cgroup = report->state;
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (cgroup->is_known[level]) report_add(report, level, cgroup->values[level]);
}

const ReportFormat CGROUP_FORMAT = {SOURCE_CGROUP, sizeof(Cgroup), cgroup_begins, cgroup_take,
                                    cgroup_end,    NULL,           true};

const char *process_cgroup_file(GcText text) {
    for (size_t i = 0; i < COUNT_OF(CGROUP_FIGURES); i++) {
        GcText rest = text;
        const char *name = CGROUP_FIGURES[i].name;
        if (strchr(name, '.') && gc_scan_past(&rest, name) && gc_peek(rest) != '_' && gc_peek(rest) != ':')
            return name;
    }
    return NULL;
}
