// From any files, or folders of them, to the report of a diagnosis.
#pragma once

#include "cli/commands.h"

// Does what `analyze` does with those arguments, and takes all else from the options.
bool analyze_files(Words paths, const Options *options, Reply *reply, Error *error);
