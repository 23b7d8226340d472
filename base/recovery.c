#include "base/recovery.h"

#include "base/os.h"

#include <setjmp.h>
#include <unistd.h>

typedef struct {
    jmp_buf place;
    Error *error;
} RecoveryPoint;

static _Thread_local RecoveryPoint *innermost;

bool recovery_run(RecoveryBody *body, void *context, Error *error) {
    RecoveryPoint point, *outer = innermost;
    point.error = error;
    if (setjmp(point.place) != 0) {
        innermost = outer;
        return false;
    }
    innermost = &point;
    body(context);
    innermost = outer;
    return true;
}

bool recovery_is_active(void) {
    return innermost != NULL;
}

void recovery_fail(const Error *cause) {
    if (innermost) {
        *innermost->error = *cause;
        longjmp(innermost->place, 1);
    }
    fprintf(stderr, "%s: %s\n", os_program_name(), cause->message);
    _exit(ERROR_ENVIRONMENT);
}
