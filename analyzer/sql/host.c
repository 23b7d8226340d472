#include "analyzer/sql/host.h"

#include <string.h>
#include <strings.h>

enum { SCRATCH_USES = 64, MOST_HEX_DIGITS = 16 };

static size_t recent_place(HprofId address) {
    return address * 0x9E3779B97F4A7C15U >> (64 - RECENT_BITS);
}

static bool read_number(sqlite3_value *value, HprofId *address) {
    int type = sqlite3_value_numeric_type(value);
    *address = (HprofId)sqlite3_value_int64(value);
    return type == SQLITE_INTEGER ||
           (type == SQLITE_FLOAT && sqlite3_value_double(value) == (double)(int64_t)*address);
}

static bool read_hexadecimal(sqlite3_value *value, HprofId *address) {
    const char *text =
        sqlite3_value_type(value) == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
    size_t digits = text && strncasecmp(text, "0x", 2) == 0 ? strspn(text + 2, "0123456789abcdefABCDEF") : 0;
    if (digits == 0 || digits > MOST_HEX_DIGITS || text[2 + digits]) return false;
    *address = strtoull(text, NULL, 16);
    return true;
}

static ObjectIndex find_object(Host *host, HprofId wanted) {
    size_t place = recent_place(wanted);
    return host->recent[place].address == wanted && host->recent[place].object_plus_one
               ? host->recent[place].object_plus_one - 1
               : heap_find(host->query->heap, wanted);
}

ObjectIndex host_object(Host *host, sqlite3_value *address) {
    HprofId wanted;
    return read_number(address, &wanted) || read_hexadecimal(address, &wanted) ? find_object(host, wanted)
                                                                               : NO_OBJECT;
}

ObjectIndex host_object_equal_to(Host *host, sqlite3_value *value) {
    HprofId wanted;
    return read_number(value, &wanted) ? find_object(host, wanted) : NO_OBJECT;
}

void host_give_address(Host *host, sqlite3_context *result, ObjectIndex object) {
    if (object == NO_OBJECT) return;
    HprofId address = heap_get(host->query->heap, COLUMN_ADDRESS, object);
    size_t place = recent_place(address);
    host->recent[place].address = address;
    host->recent[place].object_plus_one = object + 1;
    sqlite3_result_int64(result, (int64_t)address);
}

Arena *host_scratch(Host *host) {
    // A new block costs more than most of its uses do.
    if (++host->scratch_uses % SCRATCH_USES == 0) arena_destroy(&host->scratch);
    return &host->scratch;
}

bool host_is_sound(Host *host) {
    return query_check(host->query, &host->failure);
}

bool host_run(Host *host, RecoveryBody *body, void *context) {
    if (!host_is_extension(host)) {
        body(context);
    } else if (!host->is_broken && !recovery_run(body, context, &host->failure)) {
        host->is_broken = true;
        store_unlock_all(host->query->heap->store);
        error_environment(&host->failure, "heapsift: %s; open the database again to go on",
                          host->failure.message);
    }
    return !host->is_broken;
}

typedef struct {
    HostFunction *function;
    sqlite3_context *result;
    int count;
    sqlite3_value **arguments;
} FunctionCall;

static void call_function(void *context) {
    const FunctionCall *call = context;
    call->function(call->result, call->count, call->arguments);
}

void host_call(HostFunction *function, sqlite3_context *result, int count, sqlite3_value **arguments) {
    Host *host = sqlite3_user_data(result);
    if (!host_run(host, call_function, &(FunctionCall){function, result, count, arguments}))
        sqlite3_result_error(result, host->failure.message, -1);
}
