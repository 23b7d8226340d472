#include "analyzer/live/handover.h"

#include "analyzer/live/folder.h"
#include "base/machine.h"
#include "base/os.h"
#include "base/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ARRAY(const char *) Places;

static bool is_same_file(int descriptor, const char *path) {
    struct stat one, other;
    return fstat(descriptor, &one) == 0 && stat(path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

// A container's volumes. Each line is ID PARENT DEVICE ROOT PLACE OPTIONS and more.
static void add_mounts(Places *places, const Jvm *jvm, Arena *arena) {
    enum { BEFORE_PLACE = 4 };
    char *mounts = jvm_read(jvm, "mountinfo", NULL, arena);
    for (char *line; (line = strsep(&mounts, "\n"));) {
        for (int i = 0; i < BEFORE_PLACE; i++) strsep(&line, " ");
        const char *place = strsep(&line, " ");
        if (line && text_starts_with(line, "rw") && !text_starts_with(place, "/proc") &&
            !text_starts_with(place, "/sys") && !text_starts_with(place, "/dev"))
            ARRAY_PUSH(places, place);
    }
}

static Places places_to_try(const Jvm *jvm, const Launch *launch, const char *destination, Arena *arena) {
    Places places = {0};
    int seen = jvm_open_path(jvm, destination);
    if (is_same_file(seen, destination)) ARRAY_PUSH(&places, destination);
    if (seen >= 0) close(seen);
    const char *dumps = launch_option(launch, "-XX:HeapDumpPath="),
               *slash = dumps ? strrchr(dumps, '/') : NULL;
    if (dumps) ARRAY_PUSH(&places, dumps);
    if (slash && slash > dumps) ARRAY_PUSH(&places, arena_text_of(arena, dumps, (size_t)(slash - dumps)));
    ARRAY_PUSH(&places, "/tmp");
    ARRAY_PUSH(&places, "/var/tmp");
    ARRAY_PUSH(&places, ".");
    int mounts = openat(jvm->process, "ns/mnt", O_RDONLY | O_CLOEXEC);
    if (!is_same_file(mounts, arena_format(arena, "%s/self/ns/mnt", OS_PROCESSES_FOLDER)))
        add_mounts(&places, jvm, arena);
    if (mounts >= 0) close(mounts);
    return places;
}

// Why the place will not do, or NULL. A failure to write says nothing worth telling.
static const char *fault_of(int place, bool is_destination, HandoverNeed need, Arena *arena) {
    struct stat status, destination;
    if (fstat(place, &status) != 0 || !S_ISDIR(status.st_mode) ||
        faccessat(place, ".", W_OK, AT_EACCESS) != 0)
        return "";
    DescriptorPath path = os_descriptor_path(place);
    if (os_is_memory_folder(path.text)) return "is in memory, which counts against the JVM's limit";
    bool is_copied_there =
        !is_destination && stat(need.destination, &destination) == 0 && destination.st_dev == status.st_dev;
    uint64_t bytes = need.bytes * (need.is_written_twice || is_copied_there ? 2 : 1);
    if (folder_has_room(path.text, bytes)) return NULL;
    return arena_format(arena, "has only %s free", text_bytes(machine_free_disk(path.text)).text);
}

// The JVM's commands give these characters a meaning, and take a kilobyte at most.
static bool can_be_passed(const char *path) {
    enum { MOST_LENGTH = 700 };
    return strlen(path) < MOST_LENGTH && !strpbrk(path, "\"'%\\\n,");
}

static bool choose_place(Handover *handover, const Launch *launch, HandoverNeed need, Arena *arena,
                         Error *error) {
    const Jvm *jvm = handover->jvm;
    Places places = places_to_try(jvm, launch, need.destination, arena);
    const char *faults = "";
    jvm_become_user(jvm);
    for (size_t i = 0; i < places.count && !handover->path; i++) {
        const char *path = places.items[i];
        int place = can_be_passed(path) ? jvm_open_path(jvm, path) : -1;
        if (place < 0) continue;
        const char *fault = fault_of(place, path == need.destination, need, arena);
        if (!fault) {
            handover->parent = place;
            handover->path = arena_format(arena, "%s/%s", path, handover->name);
            break;
        }
        if (*fault && strlen(faults) < sizeof error->message / 2)
            faults = arena_format(arena, "%s%s %s; ", faults, path, fault);
        close(place);
    }
    jvm_leave_user(jvm);
    free(places.items);
    return handover->path ||
           error_environment(
               error, "process %d can write %s on no disk: %smake room, or mount a volume in its container",
               (int)jvm->pid, text_bytes(need.bytes).text, faults);
}

// As the JVM's user, who could put links there, it can remove nothing that is not that user's to remove. A
// dump that is still being written loses its name, and its room is free when the JVM closes it.
static void remove_folder(const void *context, int messages) {
    const Handover *handover = context;
    janitor_wait(messages);
    jvm_become_user(handover->jvm);
    Arena arena = {0};
    janitor_remove_tree(
        arena_format(&arena, "%s/%s", os_descriptor_path(handover->parent).text, handover->name));
    arena_destroy(&arena);
}

bool handover_open(Handover *handover, const Jvm *jvm, const Launch *launch, HandoverNeed need, Arena *arena,
                   Error *error) {
    *handover = (Handover){.jvm = jvm, .parent = -1, .folder = -1};
    handover->name = arena_format(arena, ".heapsift-%d-%.0f", (int)getpid(), os_uptime() * 1e6);
    if (!folder_has_room(need.destination, need.bytes))
        return error_environment(
            error, "%s has only %s free, and about %s must go there; make room, or give another folder",
            need.destination, text_bytes(machine_free_disk(need.destination)).text,
            text_bytes(need.bytes).text);
    if (!choose_place(handover, launch, need, arena, error) ||
        !janitor_start(&handover->janitor, remove_folder, handover, error))
        return false;
    jvm_become_user(jvm);
    if (mkdirat(handover->parent, handover->name, 0700) == 0)
        handover->folder =
            openat(handover->parent, handover->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    jvm_leave_user(jvm);
    return handover->folder >= 0 ||
           error_errno(error, "cannot make %s for process %d", handover->path, (int)jvm->pid);
}

void handover_close(Handover *handover) {
    janitor_finish(&handover->janitor);
    if (handover->folder >= 0) close(handover->folder);
    if (handover->parent >= 0) close(handover->parent);
}

static int open_as_user(const Handover *handover, const char *name, int flags) {
    jvm_become_user(handover->jvm);
    int file = openat(handover->folder, name, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    jvm_leave_user(handover->jvm);
    return file;
}

bool handover_give(const Handover *handover, const char *name, const char *text, Error *error) {
    int file = open_as_user(handover, name, O_WRONLY | O_CREAT | O_EXCL);
    bool ok = (file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text)) ||
              error_errno(error, "cannot write %s/%s", handover->path, name);
    if (file >= 0) close(file);
    return ok;
}

bool handover_take(const Handover *handover, const char *name, const char *path, Error *error) {
    int file = open_as_user(handover, name, O_RDONLY);
    struct stat status;
    bool ok = (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode)) ||
              error_environment(error, "process %d did not write %s/%s", (int)handover->jvm->pid,
                                handover->path, name);
    if (ok) unlink(path);
    // Another user's file is copied, since that user may still have it open.
    bool is_moved = ok && status.st_uid == geteuid() && status.st_nlink == 1 && fchmod(file, 0600) == 0 &&
                    os_name_file(file, path);
    ok = is_moved || (ok && folder_copy(file, path, error));
    if (file >= 0) close(file);
    return ok;
}
