// The limits among a JVM's flags. No other flag is kept, since some hold paths and commands.
#pragma once

#include "analyzer/evidence/report.h"

// Takes a line of `-XX:` words, or a row of `-XX:+PrintFlagsFinal`.
void flags_take(Report *report, GcText line);
