#include "analyzer/store/stacks.h"

static void save_frames(const Frame *frames, size_t count, uint32_t thread, Store *store,
                        sqlite3_stmt *insert) {
    for (uint32_t depth = 0; depth < count; depth++) {
        const Frame *frame = &frames[depth];
        store_run(store, insert, "outttll", thread, depth, frame->class_name, frame->method, frame->file,
                  (uint64_t)(int64_t)frame->line, frame->retained);
    }
}

void stacks_save(const Stacks *stacks, Store *store) {
    sqlite3_stmt *threads = store_prepare(
        store, "INSERT INTO threads(id, object, address, ran_out_of_memory) VALUES (?, ?, ?, ?)");
    sqlite3_stmt *frames = store_prepare(store, "INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?, ?)");
    sqlite3_stmt *locals = store_prepare(store, "INSERT INTO locals VALUES (?, ?, ?, ?)");
    for (uint32_t id = 0; id < stacks->threads.count; id++) {
        const Thread *thread = &stacks->threads.items[id];
        store_run(store, threads, "uulu", id, thread->object, thread->address,
                  (uint32_t)thread->ran_out_of_memory);
        save_frames(stacks_frame(stacks, id, 0), thread->frame_count, id, store, frames);
    }
    if (stacks->threads.count == 0)
        save_frames(stacks->frames.items, stacks->frames.count, UINT32_MAX, store, frames);
    for (size_t i = 0; i < stacks->locals.count; i++) {
        const Local *local = &stacks->locals.items[i];
        store_run(store, locals, "uoul", local->thread, local->depth, local->object, local->address);
    }
    sqlite3_finalize(threads);
    sqlite3_finalize(frames);
    sqlite3_finalize(locals);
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
    return *first + (*count)++ == position;
}

Stacks stacks_load(Store *store, uint64_t object_count, Arena *arena) {
    Stacks stacks = {0};
    bool is_sound = true;
    sqlite3_stmt *row = store_prepare(store, "SELECT object, address, name, state, is_daemon, is_virtual,"
                                             " ran_out_of_memory FROM threads ORDER BY id");
    while (store_next(store, row)) {
        Thread thread = {.object = store_index(row, 0, object_count),
                         .address = store_number(row, 1),
                         .name = arena_text(arena, store_text(row, 2)),
                         .state = arena_text(arena, store_text(row, 3)),
                         .is_daemon = store_number(row, 4),
                         .is_virtual = store_number(row, 5),
                         .ran_out_of_memory = store_number(row, 6)};
        if ((is_sound &= thread.object != NO_OBJECT)) ARRAY_PUSH(&stacks.threads, thread);
    }
    row =
        store_prepare(store, "SELECT thread, class, method, file, line, retained FROM frames ORDER BY rowid");
    while (store_next(store, row)) {
        if (stacks.threads.count > 0) {
            if (!(is_sound &= store_number(row, 0) < stacks.threads.count)) continue;
            Thread *thread = &stacks.threads.items[store_number(row, 0)];
            is_sound = extend_range(&thread->first_frame, &thread->frame_count, stacks.frames.count);
        }
        ARRAY_PUSH(&stacks.frames, (Frame){.class_name = arena_text(arena, store_text(row, 1)),
                                           .method = arena_text(arena, store_text(row, 2)),
                                           .file = arena_text(arena, store_text(row, 3)),
                                           .line = sqlite3_column_int(row, 4),
                                           .retained = store_number(row, 5)});
    }
    row = store_prepare(store, "SELECT thread, depth, object, address FROM locals ORDER BY rowid");
    while (store_next(store, row)) {
        if (!(is_sound &= store_number(row, 0) < stacks.threads.count && store_number(row, 2) < object_count))
            continue;
        Thread *thread = &stacks.threads.items[store_number(row, 0)];
        is_sound = extend_range(&thread->first_local, &thread->local_count, stacks.locals.count);
        ARRAY_PUSH(&stacks.locals, (Local){.thread = (uint32_t)store_number(row, 0),
                                           .depth = store_index(row, 1, thread->frame_count),
                                           .object = (ObjectIndex)store_number(row, 2),
                                           .address = store_number(row, 3)});
    }
    if (!is_sound) {
        store_damaged(store, "its threads are wrong");
        stacks_destroy(&stacks);
    }
    return stacks;
}

void stacks_destroy(Stacks *stacks) {
    free(stacks->threads.items);
    free(stacks->frames.items);
    free(stacks->locals.items);
    *stacks = (Stacks){0};
}
