// Marking into object_marks, by one thread or several, with the world stopped or beside the program.
// The bitmap is clear between markings, and whoever uses the marks clears them.
#pragma once

#include "vm/gc/trace.h"

// A whole marking of the whole heap. It ends with references processed and dead classes unloaded.
void mark_heap(unsigned workers, bool clear_soft);

// A concurrent marking covers only old objects, which do not move while it lasts. Young ones count as roots,
// and an object that becomes old meanwhile is born marked. The next four are called with the world stopped.
void mark_begin_concurrent(void);
void mark_roots(void);
// Greys all that an object refers to, a referent too. The context is unused.
void mark_from(Object *object, void *context);
void mark_finish_concurrent(unsigned workers);

// Traces a limited number of objects beside the program. False when there are no more.
bool mark_slice(void);
// For a full collection, which does not wait for the concurrent marking. Its marks are the caller's to clear.
void mark_abandon(void);

extern bool mark_is_concurrent;

// Records an object that has been placed in an old space.
void mark_new_old_object(const void *object, bool shared);
// Hands the marker what a thread's snapshot barrier has reported.
void mark_take_reports(Thread *thread);
// Forgets the old objects in a range that a concurrent marking has found dead, and clears the marks there.
void mark_forget_dead(const char *start, const char *end);
