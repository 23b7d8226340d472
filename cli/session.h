// What the commands on a dump share: opening it, and trusting the answer only if the index was sound.
#pragma once

#include "analyzer/index/index.h"
#include "analyzer/queries/page.h"
#include "analyzer/views/heap.h"
#include "cli/commands.h"

typedef bool HeapAnswer(Query *query, const Options *options, Reply *reply, void *context, Error *error);

// Opens the dump that the first argument names and lets `answer` fill the reply. If the index turns out to be
// damaged, it is built again and the answer is made anew, unless part of it has gone out. A reply that has
// a query is answered by that, and mending the index is then up to the caller (heap_needs_rebuild()).
bool session_answer(const Options *options, Reply *reply, HeapAnswer *answer, void *context, Error *error);

IndexOptions session_index_options(const Options *options);
ViewOptions session_view_options(const Options *options);
// So many rows, after those that --skip leaves out. The reply learns where the next page starts.
Page session_page(const Options *options, uint64_t rows, Reply *reply);
// Fails if only the index is at hand. `what` is the command.
bool session_need_values(Query *query, const Options *options, const char *what, Error *error);
// Titles the report "What: DUMP" and adds the dump's caveats.
void session_title(const Heap *heap, const Options *options, Reply *reply, const char *what);
