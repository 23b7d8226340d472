// Tells by its content whether a file is one that no output may replace.
#pragma once

// Each is a bit, so that a caller can name several.
typedef enum {
    FILE_OTHER = 0,          // also a missing file, a device or a pipe
    FILE_HEAP_DUMP = 1 << 8, // plain or packed, a part of one, OpenJ9's, or a core file
    FILE_INDEX = 1 << 9,
    FILE_GC_LOG = 1 << 10,    // a JVM's, plain or packed
    FILE_VM_GC_LOG = 1 << 11, // heapsift-vm's -Xlog output
    FILE_EVENT_LOG = 1 << 12, // from heapsift-vm or `gc --events`
    FILE_ARCHIVE = 1 << 13,   // it may hold any of the others, and no output is one
    FILE_UNREADABLE = 1 << 14,
    FILE_RECORDING = 1 << 15, // of the flight recorder
} FileKind;

FileKind file_kind_of(const char *path);
// Such as "a heap dump".
const char *file_kind_name(FileKind kind);
