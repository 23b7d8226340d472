// The machine appears to have no network. Addresses work as values, and the libraries that ask for interfaces
// or host names only to seed or label something get an answer that they are ready for.
#include "vm/natives/natives.h"

NATIVE(local_host_name) {
    return of_ref(string_new(thread, "localhost"));
}

NATIVE(unknown_host) {
    return THROW("java/net/UnknownHostException", "heapsift-vm has no network");
}

const Native NETWORK_NATIVES[] = {
    {.name = "java/net/InetAddress"},
    {"init", native_nothing},
    {.name = "java/net/Inet4Address"},
    {"init", native_nothing},
    {.name = "java/net/Inet6Address"},
    {"init", native_nothing},
    {.name = "java/net/InetAddressImplFactory"},
    {"isIPv6Supported", native_nothing},
    {.name = "java/net/Inet4AddressImpl"},
    {"getLocalHostName", local_host_name},
    {"lookupAllHostAddr", unknown_host},
    {"getHostByAddr", unknown_host},
    {.name = "java/net/NetworkInterface"},
    {"init", native_nothing},
    {"getAll", native_nothing},
    {"getByName0", native_nothing},
    {"getByIndex0", native_nothing},
    {"getByInetAddress0", native_nothing},
    {0},
};
