#include "analyzer/diagnose/facts.h"

const char *const EVIDENCE_KIND_NAMES[EVIDENCE_KIND_COUNT] = {"measured", "known", "structural", "guessed"};

#define FACT(id, name, kind, needs) [FACT_##id] = {#name, EVIDENCE_##kind},
const FactType FACT_TYPES[FACT_COUNT] = {FACTS(FACT)};
#undef FACT
