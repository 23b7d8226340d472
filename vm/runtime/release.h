// The JDK releases whose class libraries the VM runs on. All that differs between them is in release.c.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// What a release calls something that the VM knows by another name. A NULL `name` means that it has none.
typedef struct {
    const char *owner, *member, *name;
} Rename;

// A field that Java code cannot see. Those named "spare" only take the room that HotSpot's own would.
typedef struct {
    const char *class, *name, *descriptor;
} AddedField;

// Each list ends with an empty row.
typedef struct {
    unsigned version;
    // The classes (with no owner) and fields of known.h, by their ids, and the methods that the VM calls.
    const Rename *members;
    // From a native method to the row of vm/natives that implements it.
    const Rename *natives;
    const AddedField *added_fields;
    const char *const *properties; // Keys and values by turns.
    const char *source_launcher;
    const char *main_takes_nothing; // A static of LauncherHelper, whose lowest bit says so.
    bool links_by_index;       // The linkers of dynamic constants and call sites take the constant's index.
    bool references_first;     // After a superclass that ends in a reference, a class's own come first.
    bool unmounts_in_monitors; // Programs expect a virtual thread in a monitor to hold up no other.
} Release;

// The one in use.
extern const Release *release;

// NULL if the VM does not run on that version.
const Release *release_find(unsigned version);
// "17, 21 or 25"
extern const char RELEASE_VERSIONS[];

// The name that a list gives to a member, or else `usual`.
const char *release_rename(const Rename *list, const char *owner, const char *member, const char *usual);
