// The Java Native Interface. Through it run the JDK's own native libraries, and those of programs.
#pragma once

#include "base/error.h"
#include "vm/runtime/class.h"

// Loads the JDK's libjava.
bool jni_start(Error *error);
// The VM's own function for a native method, or else one that calls into a loaded library, or NULL.
NativeFunction *jni_find_native(Method *method);
