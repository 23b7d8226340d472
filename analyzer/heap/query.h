// One question to an open heap. Whatever changes while it is answered is here: memory, the window on the
// dump, an error, progress and the cancel flag. So any number of queries may run on one heap, each on its own
// thread.
//
// A function that takes a query does not report failure. After one, or after a cancellation, it returns early
// with a result that is safe to use but wrong: ask query_check() before showing an answer.
//
// A failure to read the dump fails one query. A failure to read the index fails all that are open, and those
// that begin before the last of them ends. Damage to the index fails every query from then on.
#pragma once

#include "analyzer/heap/heap.h"

// A field that was read lately. Many objects may point to one whose field is tested for each of them, and the
// window would otherwise go back and forth.
typedef struct {
    ObjectIndex object;
    uint32_t bytes_from_end; // 0 if the slot is empty
    uint64_t bits;
} RecentValue;

enum { RECENT_VALUES = 251 };

typedef struct {
    const Heap *heap;
    Arena arena;        // released with the query
    HprofWindow window; // it has no file until query_dump() is called
    RecentValue recent[RECENT_VALUES];
    Map method_names;       // for threads_method()
    uint64_t passing_steps; // that collection_size_in_passing() may still take
    bool knows_byte_order, is_big_endian;
    Error failure;
    // Whoever asks may not see strings, arrays or primitive fields, even by asking for one.
    bool hides_contents;

    // Other threads use these, through the functions below.
    atomic_bool is_cancelled;
    _Atomic(const char *) step;
    _Atomic uint64_t done, total;
} Query;

// The heap must outlive the query.
Query *query_begin(const Heap *heap);
// Accepts NULL.
void query_end(Query *query);

// Fails if the query was cancelled, or if anything that it read could not be trusted.
bool query_check(Query *query, Error *error);
// Only the first failure is kept.
void query_fail(Query *query, const Error *cause);

const HprofFile *query_open_dump(Query *query);
// NULL where the index stands in for the dump, and if the dump cannot be opened, which fails the query.
static inline const HprofFile *query_dump(Query *query) {
    return query->window.file ? query->window.file : query_open_dump(query);
}

// Starts the next step of the work. `label` is a literal, and a `total` of 0 is work of unknown length.
void query_begin_step(Query *query, const char *label, uint64_t total);

// ---- Any thread may call these until the query ends.

// Call it for each chunk of work, not for each object. Returns false if the query was cancelled.
bool query_advance(Query *query, uint64_t amount);

typedef struct {
    const char *step; // NULL before the first
    uint64_t done, total;
} QueryProgress;

QueryProgress query_progress(const Query *query);
// For work that writes to the terminal as it goes, and so must have no bar there.
void query_set_progress(Query *query, QueryProgress progress);

static inline void query_cancel(Query *query) {
    atomic_store(&query->is_cancelled, true);
}

static inline bool query_is_cancelled(const Query *query) {
    return atomic_load_explicit(&query->is_cancelled, memory_order_relaxed);
}
