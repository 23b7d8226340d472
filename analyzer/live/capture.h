// Gathers evidence from a running JVM into a folder, as files that `analyze FOLDER` reads. Each report is the
// JVM's own text after a stamp (evidence/samples.h).
//
// A function that would pause the JVM says so first, and fails if it may not. After any failure the capture
// can go on with other evidence.
#pragma once

#include "analyzer/live/folder.h"
#include "analyzer/live/pauses.h"
#include "analyzer/live/recording.h"
#include "analyzer/live/sampler.h"

typedef struct {
    pid_t pid;
    const char *folder; // NULL is a temporary one.
    double max_pause;   // 0 is a second.
    Dialogue dialogue;
    const volatile sig_atomic_t *is_stopped; // Once this is set, no answer is waited for. May be NULL.
} CaptureOptions;

// It must stay at one address while it is open.
typedef struct {
    Jvm jvm;
    Launch launch;
    Folder folder;
    Sampler sampler;
    Consent consent;
    Workload workload;
    Recording recording;
    const volatile sig_atomic_t *is_stopped;
    FILE *samples;
    Sample sample;             // the last
    double growth;             // of the count of objects between the last two histograms, as a factor
    ARRAY(const char *) files; // the paths of the samples and the reports, in the order of their writing
    size_t saved_count, log_count;
    bool was_slow; // The last histogram took much longer than the one before.
    unsigned pause_count;
    double longest_pause, total_pause;
    Arena arena;
} Capture;

// The JVM feels nothing of this. Close the capture after a failure too.
bool capture_open(Capture *capture, CaptureOptions options, Error *error);
// Stops the recording, and removes the folder unless it was kept (folder_keep()).
void capture_close(Capture *capture);

// Removes the files from that one on.
void capture_discard(Capture *capture, size_t first);

// ---- Without attaching

bool capture_sample(Capture *capture, Error *error);
// Its status and its memory map.
bool capture_process(Capture *capture, Error *error);
bool capture_logs(Capture *capture, Error *error);

// ---- The others come after this one, which also takes the flags.

bool capture_attach(Capture *capture, Error *error);
// Does nothing if the JVM does not track it.
bool capture_native_memory(Capture *capture, Error *error);
bool capture_threads(Capture *capture, Error *error);
bool capture_histogram(Capture *capture, Error *error);
// Replaces an earlier one.
bool capture_dump(Capture *capture, Error *error);
// Fails if the JVM cannot spare the recorder's memory.
bool capture_start_recording(Capture *capture, double seconds, Error *error);
// It must have been started. Each file has the events since the one before, and all the old objects.
bool capture_recording(Capture *capture, Error *error);

// The pause that one would cause now.
double capture_expect(Capture *capture, PauseKind kind);
