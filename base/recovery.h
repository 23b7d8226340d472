// What happens when memory, or the disk that it spills to, runs out.
//
// heapsift's own programs say so and exit with status 3. Code that runs inside another program must not end
// it, so it calls in through recovery_run(), to which the failure then jumps back.
#pragma once

#include "base/error.h"

typedef void RecoveryBody(void *context);

// Returns false if the body was abandoned. It then leaks its local allocations, keeps its locks, and may
// leave its data half built: such data may be destroyed, but not used. Calls nest, and each thread has its
// own.
bool recovery_run(RecoveryBody *body, void *context, Error *error);
// Whether this thread is inside recovery_run().
bool recovery_is_active(void);
// Abandons the body that this thread runs, or else ends the process.
_Noreturn void recovery_fail(const Error *cause);
