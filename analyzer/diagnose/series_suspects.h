// What can be named without a dump: the classes that grow, and the groups of threads.
#pragma once

#include "analyzer/diagnose/series_findings.h"

void series_suspects_find(SeriesDiagnosis *diagnosis, const Knowledge *knowledge);
