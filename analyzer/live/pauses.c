#include "analyzer/live/pauses.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

static const char *const WHAT[PAUSE_KIND_COUNT] = {
    [PAUSE_HISTOGRAM] = "a class histogram",
    [PAUSE_DUMP] = "the heap dump",
    [PAUSE_THREADS] = "a thread dump",
    [PAUSE_RECORDING] = "starting the flight recorder",
};

// Seconds on one processor. A histogram is a full collection and a count, and a dump is that and the writing.
static const double LEAST = 0.02, COUNT_OBJECT = 60e-9, WRITE_OBJECT = 110e-9, WRITE_BYTE = 0.9e-9;
static const double PRINT_THREAD = 100e-6, START_RECORDER = 0.1, CHECK_CLASS = 5e-6;
// Until a histogram has counted them, objects are taken to be as small as they are in any heap.
enum { OBJECT_BYTES = 32 };

double pauses_expect(PauseKind kind, const Workload *workload) {
    if (kind == PAUSE_THREADS) return LEAST + PRINT_THREAD * (double)workload->threads;
    if (kind == PAUSE_RECORDING) return START_RECORDER + CHECK_CLASS * (double)workload->classes;
    double bytes = (double)workload->live_bytes;
    double objects = workload->objects ? (double)workload->objects : bytes / OBJECT_BYTES;
    double usual = LEAST + COUNT_OBJECT * objects;
    // The scheduler favours a thread that has slept, so about half of the load is felt.
    double histogram = workload->objects
                           ? workload->histogram_seconds
                           : fmax(usual * fmax(1, workload->load / 2), 1.5 * workload->full_seconds);
    if (kind == PAUSE_HISTOGRAM) return histogram;
    // A slow histogram is partly the machine, which slows the writing too, and partly the collector.
    double slowness = fmax(1, histogram / usual);
    return histogram + fmax(sqrt(slowness), fmin(slowness, workload->load)) *
                           (WRITE_OBJECT * objects + WRITE_BYTE * bytes);
}

// An estimate has no more than two digits.
static ShortText about(double seconds) {
    double unit = pow(10, floor(log10(fmax(seconds, 0.01))) - (seconds < 1 ? 0 : 1));
    ShortText text;
    snprintf(text.text, sizeof text.text, "%g s", ceil(seconds / unit) * unit);
    return text;
}

bool pauses_allow(Consent *consent, PauseKind kind, double seconds, Error *error) {
    static const double MUCH_LONGER = 1.5;
    char text[256];
    if (seconds <= fmax(consent->limit, consent->kinds[kind].agreed)) {
        if (seconds <= MUCH_LONGER * consent->kinds[kind].announced) return true;
        snprintf(text, sizeof text, "Expect a pause of about %s for %s.", about(seconds).text, WHAT[kind]);
        consent->dialogue.tell(text);
        consent->kinds[kind].announced = seconds;
        return true;
    }
    snprintf(text, sizeof text, "Pause the JVM for about %s for %s%s?", about(seconds).text, WHAT[kind],
             kind == PAUSE_HISTOGRAM ? ", each time" : "");
    if (consent->dialogue.ask && !consent->kinds[kind].is_declined && consent->dialogue.ask(text)) {
        consent->kinds[kind].announced = seconds;
        consent->kinds[kind].agreed = MUCH_LONGER * seconds;
        return true;
    }
    consent->kinds[kind].is_declined = true;
    return error_input(error, "%s would pause the JVM for about %s; to allow that, give --max-pause %.0fs",
                       WHAT[kind], about(seconds).text, ceil(2 * seconds));
}
