#include "vm/runtime/options.h"

VmOptions vm_options;
