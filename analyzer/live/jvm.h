// A running JVM, as the kernel shows it. Nothing here is felt by the JVM.
//
// The process is held by its open folder, so all that is read or signalled is that process, and never a later
// one with the same id. It may be in other namespaces and belong to another user. Its files are reached
// through its own root, and no link leads out of that.
#pragma once

#include "analyzer/live/counters.h"
#include "base/arena.h"
#include "base/error.h"

#include <sys/types.h>

typedef struct {
    pid_t pid, inner_pid; // The second is the one that it knows itself by.
    uid_t user;
    gid_t group;
    double start_date;
    const char *home; // of its JDK or JRE, as it sees it; NULL if its memory map may not be read
    bool is_openj9;
    bool has_launcher; // `java` started it, and not a program that embeds a JVM.
    Counters counters; // as of the last jvm_read_counters(); none under -XX:+PerfDisableSharedMem
    int process, root, tmp, counters_file; // -1 if not open
    char *counter_bytes;
    Arena arena;
} Jvm;

// Fails where no process can be looked at, as on macOS.
bool jvm_check_system(Error *error);
// Fails unless the process is a JVM, or may not be inspected and is named like one. Close it in either case.
bool jvm_open(Jvm *jvm, pid_t pid, Error *error);
void jvm_close(Jvm *jvm);

// Visits each JVM on the machine, in the order of their ids.
void jvm_visit_all(void (*visit)(void *context, Jvm *jvm), void *context);

// Seconds since 1970.
double jvm_now(void);

// False if it has none.
bool jvm_read_counters(Jvm *jvm);
// The letter by which `ps` shows its state, or 0 once it has ended.
char jvm_state(const Jvm *jvm);
// Whether it has a thread whose name, as the kernel cuts it short, starts so.
bool jvm_has_thread(const Jvm *jvm, const char *name);

// A file of the process's folder, such as "status", with a NUL after its `*size` bytes. NULL on failure.
// `size` may be NULL.
char *jvm_read(const Jvm *jvm, const char *name, size_t *size, Arena *arena);
// The number after a key such as "VmRSS" in the text of "status", in bytes if it is a size. 0 if it is
// missing.
uint64_t jvm_status_number(const char *status, const char *key);
// Where a link of the process's folder, such as "cwd", points. NULL on failure.
const char *jvm_read_link(const Jvm *jvm, const char *name, Arena *arena);

// Opens for reading the folder or regular file that the JVM would find at that path. -1 on failure.
int jvm_open_path(const Jvm *jvm, const char *path);
// A regular file of the JVM's, of a megabyte at most. NULL on failure.
char *jvm_read_path(const Jvm *jvm, const char *path, Arena *arena);

// Between these two, root has only the rights of the JVM's user, and what it makes is that user's. They do
// nothing for other users, and keep errno.
void jvm_become_user(const Jvm *jvm);
void jvm_leave_user(const Jvm *jvm);
