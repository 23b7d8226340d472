// The types that both the builders and the renderers of a document use.
#pragma once

#include "analyzer/report/value.h"
#include "base/memory.h"

typedef struct DocNode DocNode;
typedef enum { TONE_PLAIN, TONE_GOOD, TONE_WARN, TONE_BAD } DocTone;
typedef enum { SERIES_LINE, SERIES_DASHED, SERIES_DOTS, SERIES_BARS } DocSeriesStyle;

typedef struct {
    const char *key, *label;
} DocColumn;
