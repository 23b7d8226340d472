// Lays out each class's fields as the JVM did, with the fields and padding that a dump does not show.
#pragma once

#include "analyzer/graph/layout.h"

// Sets each class's instance size and the size of its class object.
void instance_sizes_assign(Catalog *catalog, const Layout *layout);
