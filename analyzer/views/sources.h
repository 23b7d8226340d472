// The files of an analysis: what each added, or why it was set aside.
#pragma once

#include "analyzer/evidence/measurements.h"
#include "analyzer/report/document.h"

// Under the key `files`. People see the files of one kind as one line.
void view_sources(DocNode *parent, const Measurements *measurements);
