// Derives a suspect's facts, each by its function in facts_*.c.
#pragma once

#include "analyzer/diagnose/facts.h"

Facts facts_derive(const Subject *subject);
