#include "base/turns.h"

#include "base/os.h"
#include "base/recovery.h"

#include <assert.h>

// A turn usually comes within microseconds, sooner than a sleeping thread wakes.
enum { SPINS = 50000 };

void turns_wait(Turns *turns, size_t task) {
    assert(!recovery_is_active());
    unsigned seen;
    for (unsigned spins = 0; (seen = atomic_load(&turns->next)) != (unsigned)task; spins++) {
        if (spins < SPINS) continue;
        atomic_fetch_add(&turns->sleepers, 1);
        os_sleep_on(&turns->next, seen);
        atomic_fetch_sub(&turns->sleepers, 1);
    }
}

void turns_pass(Turns *turns) {
    atomic_fetch_add(&turns->next, 1);
    if (atomic_load(&turns->sleepers)) os_wake_sleepers(&turns->next);
}
