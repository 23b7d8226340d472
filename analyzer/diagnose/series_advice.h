// What to do about a verdict that has no dump behind it, and which evidence would help most.
#pragma once

#include "analyzer/diagnose/series_findings.h"

void series_advice_add(SeriesDiagnosis *diagnosis);
