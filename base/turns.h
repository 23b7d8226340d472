// Lets the tasks of workers_run() do one step of their work in the order of their numbers. `{0}` is ready for
// task 0, and every task must take its turn.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    atomic_uint next; // wraps around, which is harmless since few tasks wait at once
    atomic_uint sleepers;
} Turns;

void turns_wait(Turns *turns, size_t task);
void turns_pass(Turns *turns);
