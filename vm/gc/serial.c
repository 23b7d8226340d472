// Serial, and ParNew, which differs only in copying the young generation on several threads.
#include "vm/gc/generations.h"

#include "vm/runtime/options.h"

static void create_serial(void) {
    generations_create((GenerationsPolicy){.young_workers = 1, .full_workers = 1});
}

static void create_par_new(void) {
    generations_create(
        (GenerationsPolicy){.young_workers = (unsigned)vm_options.gc_threads, .full_workers = 1});
}

const Collector SERIAL_COLLECTOR = {
    .names = {"serial", "Serial", "DefNew", "Tenured"},
    .create = create_serial,
    .collect_for = generations_collect_for,
    .allocate = generations_allocate,
    GENERATIONS_METHODS,
};

const Collector PAR_NEW_COLLECTOR = {
    .names = {"parnew", "ParNew", "ParNew", "Tenured"},
    .create = create_par_new,
    .collect_for = generations_collect_for,
    .allocate = generations_allocate,
    GENERATIONS_METHODS,
};
