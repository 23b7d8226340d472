#include "analyzer/live/recording.h"

#include "analyzer/live/handover.h"
#include "base/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define SETTING(name, value) "<setting name=\"" name "\">" value "</setting>"
#define EVENT(name, settings) "<event name=\"jdk." name "\">" SETTING("enabled", "true") settings "</event>\n"

// A cutoff of 0 leaves out the paths to GC roots, whose search pauses the JVM.
// clang-format off
static const char SETTINGS[] =
    "<configuration version=\"2.0\">\n"
    EVENT("OldObjectSample", SETTING("stackTrace", "true") SETTING("cutoff", "0 ns"))
    EVENT("DirectBufferStatistics", SETTING("period", "1 s"))
    "</configuration>\n";
// clang-format on

static char *command(const Recording *recording, const char *line, Arena *arena, Error *error) {
    return attach_request(recording->jvm, (AttachRequest){.arguments = {line}}, arena, error);
}

// The folder in which the recorder keeps its own files, or NULL before it has one.
static char *find_repository(const Recording *recording, Arena *arena) {
    static const char KEY[] = "Repository path: ";
    Error ignored;
    char *answer = command(recording, "JFR.configure", arena, &ignored),
         *path = answer ? strstr(answer, KEY) : NULL;
    if (!path || path[strlen(KEY)] != '/') return NULL;
    path += strlen(KEY);
    return strsep(&path, "\n");
}

// Writing a recording makes that folder. It can be removed only if it is empty, and the recorder makes it
// again when it needs it.
static void remove_repository(const Recording *recording, Arena *arena) {
    char *path = find_repository(recording, arena);
    if (!path) return;
    char *name = strrchr(path, '/');
    *name++ = '\0';
    int parent = jvm_open_path(recording->jvm, *path ? path : "/");
    jvm_become_user(recording->jvm);
    unlinkat(parent, name, AT_REMOVEDIR);
}

// A message says that there is nothing to stop.
static void stop_recording(const void *context, int messages) {
    const Recording *recording = context;
    if (janitor_wait(messages)) return;
    Arena arena = {0};
    Error ignored;
    command(recording, arena_format(&arena, "JFR.stop name=%s", recording->name), &arena, &ignored);
    const char *others = command(recording, "JFR.check", &arena, &ignored);
    if (others && !strstr(others, "name=")) remove_repository(recording, &arena);
    arena_destroy(&arena);
}

static bool start(Recording *recording, const Handover *handover, double seconds, Arena *arena,
                  Error *error) {
    // It then ends even if the janitor is killed too. Later releases would write a file when it does.
    const char *duration =
        recording->launch->java_release <= 17 ? arena_format(arena, " duration=%.0fs", seconds) : "";
    const char *answer =
        command(recording,
                arena_format(arena, "JFR.start name=%s disk=false settings=\"%s/heapsift.jfc\"%s",
                             recording->name, handover->path, duration),
                arena, error);
    if (!answer || strstr(answer, "Started recording")) return answer;
    janitor_tell(&recording->janitor);
    return error_environment(error, "it answered: %.*s", (int)strcspn(answer, "\n"), answer);
}

bool recording_start(Recording *recording, const Jvm *jvm, const Launch *launch, const char *folder,
                     double seconds, Arena *arena, Error *error) {
    *recording = (Recording){.jvm = jvm, .launch = launch};
    recording->name = arena_format(arena, "heapsift-%d-%.0f", (int)getpid(), jvm_now());
    if (!janitor_start(&recording->janitor, stop_recording, recording, error)) return false;
    Handover handover;
    bool is_ready =
        handover_open(&handover, jvm, launch, (HandoverNeed){.destination = folder}, arena, error) &&
        handover_give(&handover, "heapsift.jfc", SETTINGS, error);
    if (!is_ready) janitor_tell(&recording->janitor);
    recording->is_running = is_ready && start(recording, &handover, seconds, arena, error);
    handover_close(&handover);
    return recording->is_running;
}

bool recording_write(const Recording *recording, const char *folder, const char *path, Error *error) {
    enum { BUFFER_BYTES = 16 << 20 }; // A recording in memory holds no more.
    Arena arena = {0};
    Handover handover;
    bool ok = handover_open(&handover, recording->jvm, recording->launch,
                            (HandoverNeed){.destination = folder, .bytes = BUFFER_BYTES}, &arena, error) &&
              command(recording,
                      arena_format(&arena, "JFR.dump name=%s filename=\"%s/recording.jfr\"", recording->name,
                                   handover.path),
                      &arena, error) &&
              handover_take(&handover, "recording.jfr", path, error);
    handover_close(&handover);
    arena_destroy(&arena);
    return ok;
}

void recording_stop(Recording *recording) {
    janitor_finish(&recording->janitor);
    recording->is_running = false;
}
