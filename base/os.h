// The calls that are not in POSIX.1-2024. No other file in base/, hprof/, analyzer/ or cli/ makes one, which
// tests/base/test_posix.py checks. os.c has those that every Unix offers, and either os_linux.c or os_posix.c
// the rest. The latter does without what it cannot have, as noted here.
//
// Unless it says otherwise, a function that fails returns -1 or false and sets errno.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>
#include <time.h>

// ---- The process

const char *os_program_name(void);
// A link to the running program's file. Plain POSIX has none, and the path is empty.
extern const char OS_PROGRAM_LINK[];
// How many processors this process may run on.
unsigned os_allowed_processors(void);
// The machine's memory in bytes, or UINT64_MAX.
uint64_t os_installed_memory(void);
// NULL if the user has none. It lasts until the next call.
const char *os_user_name(uid_t user);
// Waits for a child to end. Returns the most memory that it had resident, in bytes.
uint64_t os_wait_for_child(pid_t child, int *status);

// ---- Other processes

// Whether the rest of this section works. It never does in plain POSIX.
bool os_shows_processes(void);
// Has a folder for each process, named by its id.
extern const char OS_PROCESSES_FOLDER[];
// Signals the process whose folder is open, and never a later one with the same id.
bool os_signal_process(int process_folder, pid_t pid, int signal_number);
// Connects to the Unix socket of that name in an open folder, following no link, and sets who listens there.
// The connection does not block.
int os_connect_in(int folder, const char *name, pid_t *peer);
// Seconds since the machine started, on the clock that dates processes.
double os_uptime(void);

// ---- Files

// A file in that folder with no name, where the system has such files. Only one that `can_be_named` may be
// given to os_name_file().
int os_open_nameless(const char *folder, mode_t mode, bool can_be_named);
// Fails with EEXIST if the name is taken.
bool os_name_file(int descriptor, const char *path);

// Has a name for each open descriptor. Its path ends in a slash.
extern const char OS_DESCRIPTOR_FOLDER[];

typedef struct {
    char text[32];
} DescriptorPath;

// A path that leads to what the descriptor has open, while it is open.
DescriptorPath os_descriptor_path(int descriptor);
// Whether the path has the form that names an open descriptor, as /dev/fd/3 does.
bool os_is_descriptor_path(const char *path);
// An exclusive lock, which lasts until every copy of the descriptor is closed.
bool os_lock_file(int descriptor, bool waits);
// As pread(), but where the system can tell that it would have to wait for the disk, it fails with EAGAIN.
ssize_t os_read_cached(int descriptor, void *bytes, size_t count, off_t offset);
// Copies the rest of one file to another.
bool os_copy_file(int from, int to);
// Visits each regular file at or under the path, in the order of the names, and following links.
bool os_visit_files(const char *path, void (*visit)(void *context, const char *file), void *context);
// Whether the folder's files lie in memory.
bool os_is_memory_folder(const char *folder);
// Makes a pipe's buffer as large as is allowed. It does nothing to any other file.
void os_enlarge_pipe(int descriptor);
// 0 if it is unknown.
unsigned os_terminal_columns(int descriptor);

typedef ssize_t OsWrite(void *context, const char *bytes, size_t size);
// A stream that hands its bytes to `write`, which returns `size`, or 0 on failure. NULL if memory is short.
FILE *os_open_writer(OsWrite *write, void *context);
// Turns the lock around each of the stream's calls on or off, and returns whether it was on.
bool os_set_stream_locking(FILE *stream, bool is_on);
// fputs() for a stream that only one thread uses.
void os_put_text(const char *text, FILE *stream);

// ---- Memory

// Zeroed pages, which cost nothing until they are touched. NULL on failure. Release them with munmap().
void *os_reserve_pages(size_t bytes);
void os_prefer_huge_pages(void *start, size_t bytes);
// Takes pages out of the resident set. Those of a file keep their contents; others may become zeros. Safe in
// a signal handler.
void os_drop_pages(void *start, size_t bytes);
// Gives back what free() has kept. It may do nothing.
void os_trim_heap(void);
// Opens what os_resident_bytes() reads.
int os_open_resident_size(void);
// Safe in a signal handler.
uint64_t os_resident_bytes(int descriptor);

// ---- Threads

// Each thread may have one timer, which interrupts that thread. In plain POSIX it never ticks.
void os_create_timer(void (*tick)(int signal_number));
// For one tick, in less than a second. Safe in a signal handler.
void os_arm_timer(long nanoseconds);
void os_delete_timer(void);
// Sleeps if the word still has that value. It may wake early.
void os_sleep_on(atomic_uint *word, unsigned value);
void os_wake_sleepers(atomic_uint *word);
