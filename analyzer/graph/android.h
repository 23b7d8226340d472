// What is particular to Android's dumps.
//
// Besides the app's own heap they hold the boot image and the zygote's heap, which all apps share. Those
// objects stay in the graph, since a static field of the framework may hold the app's objects, but have no
// size.
#pragma once

#include "analyzer/graph/catalog.h"

// Also true after `hprof-conv`, which gives the file HotSpot's version number.
bool android_is_dump(const Catalog *catalog);
// A bit for each object, by its number, that is in the image or the zygote's heap. Release it with free().
uint64_t *android_find_shared(const Catalog *catalog, const Survey *survey);
