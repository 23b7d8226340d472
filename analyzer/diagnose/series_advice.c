#include "analyzer/diagnose/series_advice.h"

#include "analyzer/heap/names.h"
#include "base/text.h"

#define SAY(...) arena_format(&diagnosis->arena, __VA_ARGS__)

static void add(SeriesDiagnosis *diagnosis, const char *text) {
    ARRAY_PUSH(&diagnosis->verdict.advice, text);
}

static void ask_for_a_dump(SeriesDiagnosis *diagnosis) {
    if (diagnosis->situation.ran_out) {
        add(diagnosis, "A heap dump would help most: run it with `-XX:+HeapDumpOnOutOfMemoryError`, and add "
                       "the dump to these files.");
        return;
    }
    bool has_class = diagnosis->verdict.area == AREA_HEAP && diagnosis->classes.count > 0;
    add(diagnosis, SAY("A heap dump would help most. It names the field that holds %s, and shows whether "
                       "that is a cache with a bound, which grows like a leak until it is full. Take one "
                       "with `jcmd PID GC.heap_dump /tmp/app.hprof`, and add it to these files.",
                       has_class ? SAY("the `%s` objects", name_simple(diagnosis->classes.items->class->name))
                                 : "what grows"));
}

static void ask_for_histograms(SeriesDiagnosis *diagnosis) {
    const Trend *histograms = &diagnosis->trends.histograms;
    add(diagnosis,
        SAY("%s: run `(date; jcmd PID GC.class_histogram) >> histograms.txt` six times, some minutes apart "
            "and under load, or let `heapsift watch PID` do it. Each stops the JVM for a full collection.",
            histograms->has_garbage ? "Histograms of live objects alone would help most"
            : histograms->count > 0 ? "More histograms over a longer time would help most"
                                    : "Class histograms over time would help most"));
}

static void advise_on_the_process(SeriesDiagnosis *diagnosis) {
    const Account *account = &diagnosis->trends.account;
    const Trend *rest = &account->parts[PART_UNEXPLAINED].trend, *heap = &account->parts[PART_HEAP].trend;
    if (diagnosis->verdict.kind == VERDICT_OVERFLOW) {
        // A tenth of the container is left for what the JVM takes for a while, as when it compiles.
        double room = 0.9 * account->total.limit - fmax(0, account->total.last - heap->last);
        add(diagnosis,
            SAY("Lower the heap to `-Xmx%.0fm` if what is live fits into that, or give the container more.",
                floor(room / (1 << 20))));
        return;
    }
    if (!account->is_tracked)
        add(diagnosis, "Native Memory Tracking would help most: start the JVM with "
                       "`-XX:NativeMemoryTracking=summary`, and add "
                       "`jcmd PID VM.native_memory` and `/proc/PID/smaps` from several times.");
    else if (rest->count < 3 && account->parts[PART_OTHER].trend.shape != TREND_CLIMB)
        add(diagnosis, "To see which area grows, add `jcmd PID VM.native_memory` and `/proc/PID/smaps` from "
                       "several times, or run `heapsift watch PID`.");
    else if (account->parts[PART_OTHER].trend.shape == TREND_CLIMB && rest->shape != TREND_CLIMB)
        add(diagnosis, "To see what allocates it, start the JVM with `-XX:NativeMemoryTracking=detail`, and "
                       "run `jcmd PID VM.native_memory baseline` and later `detail.diff`.");
    if (diagnosis->verdict.advice.count == 0 || (rest->count > 0 && rest->last > account->total.last / 5))
        add(diagnosis, SAY("Unexplained memory is mostly malloc's: that of %sa native library, or of an "
                           "Inflater or Deflater that is never ended. A heap dump shows %s. If it falls with "
                           "`MALLOC_ARENA_MAX=2`, glibc "
                           "had only kept it.",
                           account->is_tracked ? "" : "direct buffers, of ",
                           account->is_tracked ? "those last two" : "all but the library's"));
}

void series_advice_add(SeriesDiagnosis *diagnosis) {
    const Verdict *verdict = &diagnosis->verdict;
    if (verdict->area == AREA_NATIVE) {
        advise_on_the_process(diagnosis);
    } else if (verdict->kind == VERDICT_HEALTHY) {
        add(diagnosis, verdict->confidence > CONFIDENCE_LOW
                           ? "Nothing needs to change, if the program was at its usual work meanwhile."
                           : "A slow leak would not show in this. To be sure, measure for ten minutes or "
                             "more under load, as `heapsift watch PID` does.");
    } else if (verdict->kind == VERDICT_INCONCLUSIVE && !diagnosis->situation.ran_out) {
        if (verdict->area == AREA_HEAP || verdict->area == AREA_NONE)
            ask_for_histograms(diagnosis);
        else
            add(diagnosis,
                "Measuring it more often and for longer would help most, as `heapsift watch PID` does.");
        if (diagnosis->trends.account.total.shape >= TREND_ROSE) advise_on_the_process(diagnosis);
    } else {
        if (verdict->area == AREA_THREADS)
            add(diagnosis,
                diagnosis->threads.count > 0
                    ? SAY("End the `%s` threads when their work is over, or share one bounded pool. A pool "
                          "that is still filling grows in the same way.",
                          diagnosis->threads.items->name)
                    : "A thread dump would show which threads they are: add `jcmd PID Thread.print`.");
        ask_for_a_dump(diagnosis);
    }
}
