#include "base/progress.h"

#include "base/memory.h"
#include "base/terminal.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TICK_NANOSECONDS = 100 * 1000 * 1000, QUIET_TICKS = 4, BAR_CELLS = 24, SWEEP_CELLS = 4 };

static struct {
    pthread_mutex_t lock;
    bool enabled, painter_started, visible;
    const char *label; // NULL between steps.
    unsigned ticks;    // Since the first step after the last progress_end.
    uint64_t total;
    _Atomic uint64_t done;
} bar = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void draw(void) {
    double fraction = bar.total ? MIN((double)bar.done / (double)bar.total, 1) : 0;
    unsigned first = bar.total ? 0 : bar.ticks % (BAR_CELLS - SWEEP_CELLS + 1);
    unsigned end = bar.total ? (unsigned)(fraction * BAR_CELLS) : first + SWEEP_CELLS;
    char cells[BAR_CELLS * 3 + 1], percent[8] = "";
    for (size_t i = 0; i < BAR_CELLS; i++)
        snprintf(cells + 3 * i, 4, "%s", i >= first && i < end ? "█" : "░");
    if (bar.total) snprintf(percent, sizeof percent, "%.0f%%", fraction * 100);
    // A line that wraps could not be erased.
    int room = (int)terminal_width(STDERR_FILENO) - BAR_CELLS - 8;
    if (room <= 0) return;
    fprintf(stderr, "\r%s %4s  %.*s\033[K", cells, percent, room, bar.label);
    bar.visible = true;
}

// A thread of its own keeps the bar moving through steps that report nothing. It ends with the work.
static void *paint(void *unused) {
    for (bool working = true; working;) {
        nanosleep(&(struct timespec){.tv_nsec = TICK_NANOSECONDS}, NULL);
        pthread_mutex_lock(&bar.lock);
        working = bar.painter_started = bar.label != NULL;
        if (working && ++bar.ticks > QUIET_TICKS) draw();
        pthread_mutex_unlock(&bar.lock);
    }
    return unused;
}

void progress_enable(void) {
    bar.enabled = terminal_has_escapes(STDERR_FILENO);
}

void progress_begin(const char *label, uint64_t total) {
    if (!bar.enabled) return;
    pthread_mutex_lock(&bar.lock);
    bar.label = label;
    bar.total = total;
    bar.done = 0;
    pthread_t painter;
    if (!bar.painter_started && pthread_create(&painter, NULL, paint, NULL) == 0) {
        pthread_detach(painter);
        bar.painter_started = true;
    }
    pthread_mutex_unlock(&bar.lock);
}

void progress_advance(uint64_t amount) {
    if (bar.enabled) atomic_fetch_add_explicit(&bar.done, amount, memory_order_relaxed);
}

void progress_end(void) {
    pthread_mutex_lock(&bar.lock);
    if (bar.visible) fputs("\r\033[K", stderr);
    bar.visible = false;
    bar.label = NULL;
    bar.ticks = 0;
    pthread_mutex_unlock(&bar.lock);
}
