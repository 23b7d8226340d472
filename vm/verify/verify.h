// Bytecode verification (JVMS 4.9 and 4.10): by StackMapTable, and for older class files by inference.
#pragma once

#include "vm/runtime/class.h"

// Throws VerifyError, or the error of a class that had to be loaded and could not be.
bool verify_class(Thread *thread, Class *class);
