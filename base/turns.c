#include "base/turns.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

// A turn usually comes within microseconds, sooner than a sleeping thread wakes.
enum { SPINS = 50000 };

void turns_wait(Turns *turns, size_t task) {
    unsigned seen;
    for (unsigned spins = 0; (seen = atomic_load(&turns->next)) != (unsigned)task; spins++) {
        if (spins < SPINS) continue;
        atomic_fetch_add(&turns->sleepers, 1);
        syscall(SYS_futex, &turns->next, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
        atomic_fetch_sub(&turns->sleepers, 1);
    }
}

void turns_pass(Turns *turns) {
    atomic_fetch_add(&turns->next, 1);
    if (atomic_load(&turns->sleepers))
        syscall(SYS_futex, &turns->next, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
