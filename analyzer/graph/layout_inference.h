// A dump does not say how its JVM laid objects out, so that is inferred from Unsafe's constants or from the
// gaps between addresses.
#pragma once

#include "analyzer/graph/layout.h"

// Also gives each class in the catalog its instance size and the size of its class object.
Layout layout_infer(Catalog *catalog, const Survey *survey, const HeapModel *model);
