#include "analyzer/index/sites.h"

#include "analyzer/heap/threads.h"
#include "analyzer/store/column_writer.h"
#include "hprof/outline.h"

// The application's frame is looked for this far down a stack.
enum { MOST_FRAMES = 256 };

typedef struct {
    const Heap *heap;
    Store *store;
    sqlite3_stmt *insert;
    HprofOutline outline;
    Map by_trace, by_name; // to the site's number
    Map class_names;       // by serial
    Arena arena;
} Recording;

static const char *class_name_of(Recording *recording, uint32_t serial) {
    uint64_t known = map_get(&recording->class_names, serial);
    if (known != MAP_MISSING) return (const char *)(uintptr_t)known;
    HprofOutline *outline = &recording->outline;
    const char *name =
        hprof_outline_class_name(outline, map_get(&outline->class_ids, serial), &recording->arena);
    return (const char *)(uintptr_t)map_put_first(&recording->class_names, serial,
                                                  (uintptr_t)(name ? name : "unknown"));
}

static uint32_t number_frame(Recording *recording, Frame frame, const HprofFrame *record) {
    Arena scratch = {0};
    const char *method = hprof_outline_symbol(&recording->outline, record->method, &scratch),
               *file = hprof_outline_symbol(&recording->outline, record->source_file, &scratch);
    frame.method = method ? method : "";
    frame.file = frame_file(file);
    const char *name = frame_text(recording->heap, &frame, &scratch);
    uint64_t next = recording->by_name.count + 1,
             number = map_put_first(&recording->by_name, map_text_key(name), next);
    if (number == next)
        store_run(recording->store, recording->insert, "lttl", number, name, frame.file,
                  (uint64_t)(int64_t)frame.line);
    arena_destroy(&scratch);
    return (uint32_t)number;
}

// 0 for a trace that is empty or missing.
static uint32_t site_of_trace(Recording *recording, uint32_t serial) {
    uint64_t known = map_get(&recording->by_trace, serial);
    if (known != MAP_MISSING) return (uint32_t)known;
    uint32_t count, site = 0;
    HprofFrame *records = hprof_outline_trace(&recording->outline, serial, &count);
    Frame frames[MOST_FRAMES];
    count = MIN(count, MOST_FRAMES);
    for (uint32_t i = 0; i < count; i++)
        frames[i] =
            (Frame){.class_name = class_name_of(recording, records[i].class_serial), .line = records[i].line};
    if (count > 0) {
        const Frame *telling = frames_most_telling(recording->heap, frames, count);
        site = number_frame(recording, *telling, &records[telling - frames]);
    }
    free(records);
    map_put(&recording->by_trace, serial, site);
    return site;
}

static bool write_column(Recording *recording, Query *query, Error *error) {
    const Heap *heap = query->heap;
    HprofWindow window = {.file = query_dump(query)};
    ColumnWriter *writer = column_writer_create(heap->store, COLUMN_SITE);
    const Column *offsets = &heap->columns[COLUMN_OFFSET];
    query_begin_step(query, "Reading allocation sites", heap->object_count);
    for (uint64_t chunk = 0; chunk < offsets->chunk_count; chunk++) {
        uint64_t values[CHUNK_VALUES];
        size_t count = column_read(offsets, chunk, values);
        for (size_t i = 0; i < count; i++) {
            // Every kind of object has its trace after its tag and id.
            const uint8_t *trace =
                values[i] ? hprof_window_at(&window, values[i] + 1 + query_dump(query)->id_bytes, 4) : NULL;
            values[i] = trace ? site_of_trace(recording, hprof_u32(trace)) : 0;
        }
        column_writer_append(writer, values, sizeof *values, count);
        query_advance(query, count);
    }
    column_writer_finish(writer);
    *error = window.failure.kind != ERROR_NONE ? window.failure : recording->outline.window.failure;
    hprof_window_destroy(&window);
    return error->kind == ERROR_NONE;
}

bool sites_record(Query *query, Error *error) {
    const Heap *heap = query->heap;
    if (!heap->summary.has_allocation_traces) return true;
    Recording recording = {.heap = heap,
                           .store = heap->store,
                           .insert = store_prepare(heap->store, "INSERT INTO sites VALUES (?, ?, ?, ?)")};
    bool ok = hprof_outline_read(&recording.outline, query_dump(query), (unsigned)heap->summary.dump_number,
                                 error) &&
              write_column(&recording, query, error);
    sqlite3_finalize(recording.insert);
    hprof_outline_destroy(&recording.outline);
    map_destroy(&recording.by_trace);
    map_destroy(&recording.by_name);
    map_destroy(&recording.class_names);
    arena_destroy(&recording.arena);
    return ok;
}
