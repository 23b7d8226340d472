// Compiles a scenario's program once, and runs it as often as the question needs.
#pragma once

#include "analyzer/gclog/summary.h"
#include "analyzer/knowledge/knowledge.h"
#include "analyzer/run/process.h"
#include "analyzer/run/scenario.h"
#include "analyzer/run/toolchain.h"

typedef struct {
    const Scenario *scenario;
    const Knowledge *knowledge;
    Knowledge *own_knowledge; // the same, if the lab is to release it
    Toolchain toolchain;
    Workspace workspace;
    const char *class_path;
    unsigned runs;
    Arena arena; // has all text of the lab and its runs
} Lab;

typedef enum { END_COMPLETED, END_RAN_OUT, END_TIMED_OUT, END_FAILED, END_COUNT } Ending;
extern const char *const ENDING_NAMES[END_COUNT];

// How one run differs from what the scenario says. `{0}` is the same, with no dump.
typedef struct {
    bool (*drops)(const char *flag); // may be NULL
    const char *flag;                // one more, or NULL
    double time_limit;               // 0 for the scenario's
    bool wants_dump, wants_history;
} Variation;

typedef struct {
    Ending ending;
    Area area; // that ran out
    ProcessEnd process;
    const char *dump, *log; // NULL if there is none
    const char *moment;     // of the dump: "out_of_memory", "program" or "exit"
} Run;

// `knowledge` is NULL for the built-in packs. `keep` is the folder that lab_keep() will be given, or NULL.
// Close the lab after a failure too.
bool lab_open(Lab *lab, const Scenario *scenario, const Knowledge *knowledge, const char *vm,
              const char *keep, Error *error);
void lab_close(Lab *lab);

// How the program ended is no failure of this function.
bool lab_run(Lab *lab, Variation variation, Run *run, Error *error);
// NULL if the run left no log that can be read.
GcSummary *lab_summarize_log(const Run *run);
// Whether the JVM ended while it wrote its dump, as it does if the main thread dies in a full heap meanwhile.
bool lab_lost_dump(const Run *run);
// Fails, with the program's last words, unless the run has a dump that is fit to judge.
bool lab_check_run(Lab *lab, const Run *run, Error *error);
// Moves the dump and the log into `folder`, and names them after the main class.
bool lab_keep(Lab *lab, Run *run, const char *folder, Error *error);
