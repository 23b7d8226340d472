// The JDK's lib/modules file, which holds the class library. It stays mapped for the life of the process.
#pragma once

#include "base/error.h"
#include "vm/classfile/bytes.h"

bool jimage_open(const char *path, void *address_hint, Error *error);
Bytes jimage_contents(void);
// A class file, such as "java/lang/Object" of "java.base". `at` is NULL if there is none.
Bytes jimage_find_class(const char *module, const char *class_name);
