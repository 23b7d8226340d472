#include "analyzer/store/stacks.h"

#include "base/map.h"

static void save_frames(const Frame *frames, size_t count, uint32_t thread, StoreRows *rows) {
    for (uint32_t depth = 0; depth < count; depth++) {
        const Frame *frame = &frames[depth];
        store_rows_add(rows, thread, depth, frame->class_name, frame->method, frame->file,
                       (uint64_t)(int64_t)frame->line, frame->retained);
    }
}

void stacks_save(const Stacks *stacks, Store *store) {
    sqlite3_stmt *threads = store_prepare(
        store, "INSERT INTO threads(id, object, address, ran_out_of_memory) VALUES (?, ?, ?, ?)");
    StoreRows frames = store_rows_begin(store, "frames", "outttll"),
              locals = store_rows_begin(store, "locals", "uoul");
    for (uint32_t id = 0; id < stacks->threads.count; id++) {
        const Thread *thread = &stacks->threads.items[id];
        store_run(store, threads, "uulu", id, thread->object, thread->address,
                  (uint32_t)thread->ran_out_of_memory);
        save_frames(stacks_frame(stacks, id, 0), thread->frame_count, id, &frames);
    }
    if (stacks->threads.count == 0)
        save_frames(stacks->frames.items, stacks->frames.count, UINT32_MAX, &frames);
    for (size_t i = 0; i < stacks->locals.count; i++) {
        const Local *local = &stacks->locals.items[i];
        store_rows_add(&locals, local->thread, local->depth, local->object, local->address);
    }
    sqlite3_finalize(threads);
    store_rows_end(&frames);
    store_rows_end(&locals);
}

void stacks_save_thread_details(const Stacks *stacks, Store *store) {
    sqlite3_stmt *update = store_prepare(
        store, "UPDATE threads SET name = ?, state = ?, is_daemon = ?, is_virtual = ? WHERE id = ?");
    for (uint32_t id = 0; id < stacks->threads.count; id++) {
        const Thread *thread = &stacks->threads.items[id];
        store_run(store, update, "ttuuu", thread->name, thread->state, (uint32_t)thread->is_daemon,
                  (uint32_t)thread->is_virtual, id);
    }
    sqlite3_finalize(update);
}

// Adds the next row to a thread's range, and returns false if the rows of that thread are not together.
static bool extend_range(uint32_t *first, uint32_t *count, size_t position) {
    if (*count == 0) *first = (uint32_t)position;
    if (*first + *count != position) return false;
    ++*count;
    return true;
}

void stacks_load_threads(Stacks *stacks, Store *store, uint64_t object_count, Arena *arena) {
    enum { OBJECT = 1, ADDRESS, NAME, STATE, IS_DAEMON, IS_VIRTUAL, RAN_OUT };
    for (TableScan scan = table_scan(store, "threads"); table_next(&scan);) {
        Thread thread = {.object = cell_index(scan.cells[OBJECT], object_count),
                         .address = scan.cells[ADDRESS].number,
                         .name = arena_text(arena, scan.cells[NAME].text),
                         .state = arena_text(arena, scan.cells[STATE].text),
                         .is_daemon = scan.cells[IS_DAEMON].number,
                         .is_virtual = scan.cells[IS_VIRTUAL].number,
                         .ran_out_of_memory = scan.cells[RAN_OUT].number};
        if (thread.object == NO_OBJECT)
            store_damaged(store, "its threads are wrong");
        else
            LONG_ARRAY_PUSH(&stacks->threads, thread);
    }
}

// Many threads run the same methods, so each name is kept once.
static const char *shared_text(Map *texts, const char *text, Arena *arena) {
    uint64_t key = map_text_key(text), known = map_get(texts, key);
    return (const char *)(uintptr_t)(known != MAP_MISSING
                                         ? known
                                         : map_put_first(texts, key, (uintptr_t)arena_text(arena, text)));
}

static void load_frames(Stacks *stacks, Store *store, Arena *arena) {
    enum { THREAD, DEPTH, CLASS, METHOD, SOURCE_FILE, LINE, RETAINED };
    Map texts = {0};
    for (TableScan scan = table_scan(store, "frames"); table_next(&scan);) {
        uint32_t index = cell_index(scan.cells[THREAD], stacks->threads.count);
        Thread *thread = index == UINT32_MAX ? NULL : &stacks->threads.items[index];
        if (thread ? extend_range(&thread->first_frame, &thread->frame_count, stacks->frames.count)
                   : stacks->threads.count == 0)
            LONG_ARRAY_PUSH(&stacks->frames,
                            (Frame){.class_name = shared_text(&texts, scan.cells[CLASS].text, arena),
                                    .method = shared_text(&texts, scan.cells[METHOD].text, arena),
                                    .file = shared_text(&texts, scan.cells[SOURCE_FILE].text, arena),
                                    .line = (int32_t)scan.cells[LINE].number,
                                    .retained = scan.cells[RETAINED].number});
        else
            store_damaged(store, "its frames are wrong");
    }
    map_destroy(&texts);
}

static void load_locals(Stacks *stacks, Store *store, uint64_t object_count) {
    enum { THREAD, DEPTH, OBJECT, ADDRESS };
    for (TableScan scan = table_scan(store, "locals"); table_next(&scan);) {
        Local local = {.thread = cell_index(scan.cells[THREAD], stacks->threads.count),
                       .object = cell_index(scan.cells[OBJECT], object_count),
                       .address = scan.cells[ADDRESS].number};
        Thread *thread = local.thread == UINT32_MAX || local.object == NO_OBJECT
                             ? NULL
                             : &stacks->threads.items[local.thread];
        if (thread && extend_range(&thread->first_local, &thread->local_count, stacks->locals.count)) {
            local.depth = cell_index(scan.cells[DEPTH], thread->frame_count);
            LONG_ARRAY_PUSH(&stacks->locals, local);
        } else {
            store_damaged(store, "its locals are wrong");
        }
    }
}

void stacks_load_frames(Stacks *stacks, Store *store, uint64_t object_count, Arena *arena) {
    load_frames(stacks, store, arena);
    load_locals(stacks, store, object_count);
}

void stacks_destroy(Stacks *stacks) {
    pages_free(stacks->threads.items);
    pages_free(stacks->frames.items);
    pages_free(stacks->locals.items);
    *stacks = (Stacks){0};
}
