// The owner of any object, by the rule of owner.h, for millions of questions from several threads.
#pragma once

#include "analyzer/ownership/links.h"

typedef struct Owners Owners;
// Equal for equal names.
typedef uint32_t OwnerId;

Owners *owners_create(Query *query);
void owners_destroy(Owners *owners);

// `worker` is below the heap's thread count. What only a Reference holds belongs to the owner of that
// Reference, or to the finalizer that it awaits.
OwnerId owners_find(Owners *owners, ObjectIndex object, unsigned worker);
// False where only the VM holds it, with no field or frame on the way.
bool owners_is_named(OwnerId id);
// The field or method with its class, which lasts as long as the query. Not while other threads are finding.
const char *owners_name(const Owners *owners, OwnerId id);

// Other threads hold this lock around any question to the heap that is not an inline function.
void owners_lock(Owners *owners);
void owners_unlock(Owners *owners);
