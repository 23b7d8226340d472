// TCP between the program's own threads. The kernel's TCP picks ports at random, and its timers decide how
// much of a stream has arrived. So a socket that is bound, and one that connects to it, are swapped for Unix
// sockets, which have neither. Each carries its Internet address in its abstract name.
#include "vm/jni/repeatable.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

// Above the ports that Linux picks.
enum { FIRST_PORT = 61000, PORT_COUNT = 65536 - FIRST_PORT };

typedef struct {
    sa_family_t family;
    char tag[14]; // It starts with a zero byte, which makes the name abstract.
    int64_t run;
    uint32_t serial; // Zero for a listener.
    uint32_t port;
    struct in6_addr address;
} InnerName;

static const struct in6_addr ANY_IPV4 = {.s6_addr = {[10] = 0xff, 0xff}};

static InnerName inner_name(struct in6_addr address, in_port_t port) {
    return (InnerName){.family = AF_UNIX,
                       .tag = "\0heapsift-vm",
                       .run = (int64_t)getpid() << 32 | repeatable_real_start.tv_nsec,
                       .port = port,
                       .address = address};
}

static bool is_inner(const InnerName *name, socklen_t length) {
    InnerName model = inner_name(in6addr_any, 0);
    return length == sizeof *name && memcmp(name, &model, offsetof(InnerName, serial)) == 0;
}

static bool is_internet(const struct sockaddr *address) {
    return address->sa_family == AF_INET || address->sa_family == AF_INET6;
}

static InnerName inner_name_of(const struct sockaddr *address) {
    const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)address;
    if (address->sa_family == AF_INET6) return inner_name(six->sin6_addr, six->sin6_port);
    const struct sockaddr_in *four = (const struct sockaddr_in *)address;
    InnerName name = inner_name(ANY_IPV4, four->sin_port);
    name.address.s6_addr32[3] = four->sin_addr.s_addr;
    return name;
}

static bool is_stream(int descriptor) {
    int type = 0;
    getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return type == SOCK_STREAM;
}

// Zero if it is not one of these Unix sockets.
static in_port_t inner_port(int descriptor) {
    InnerName name;
    socklen_t length = sizeof name;
    bool inner = getsockname(descriptor, (struct sockaddr *)&name, &length) == 0 && is_inner(&name, length);
    return inner ? (in_port_t)name.port : 0;
}

static uint32_t next_serial(void) {
    static uint32_t serial;
    return ++serial;
}

static in_port_t port_of(uint32_t serial) {
    return htons((uint16_t)(FIRST_PORT + serial % PORT_COUNT));
}

static int fail_and_close(int descriptor) {
    int error = errno;
    close(descriptor);
    errno = error;
    return -1;
}

static int open_inner(const InnerName *name) {
    int inner = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    return inner < 0 || bind(inner, (const struct sockaddr *)name, sizeof *name) == 0 ? inner
                                                                                      : fail_and_close(inner);
}

static int swap(int descriptor, int inner) {
    if (fcntl(inner, F_SETFL, fcntl(descriptor, F_GETFL)) != 0 || dup2(inner, descriptor) < 0)
        return fail_and_close(inner);
    return close(inner);
}

static bool is_this_machine(const struct sockaddr *address, socklen_t length) {
    struct sockaddr_in6 any_port = {0}; // Both families have the port at the same place.
    memcpy(&any_port, address, MIN(length, sizeof any_port));
    any_port.sin6_port = 0;
    int probe = socket(address->sa_family, SOCK_DGRAM, 0);
    bool local = bind(probe, (struct sockaddr *)&any_port, length) == 0;
    close(probe);
    return local;
}

static int bind_socket(int descriptor, const struct sockaddr *address, socklen_t length) {
    if (!is_internet(address) || !is_stream(descriptor) || !is_this_machine(address, length))
        return bind(descriptor, address, length);
    InnerName name = inner_name_of(address);
    int inner = -1, tries = name.port ? 1 : PORT_COUNT;
    for (bool any_port = !name.port; inner < 0 && tries--;) {
        if (any_port) name.port = port_of(next_serial());
        inner = open_inner(&name);
    }
    return inner < 0 ? -1 : swap(descriptor, inner);
}

// Where TCP would try again later, a Unix socket with a full backlog refuses.
static int listen_on(int descriptor, int backlog) {
    return listen(descriptor, inner_port(descriptor) ? SOMAXCONN : backlog);
}

static bool connect_inside(int descriptor, const struct sockaddr *address, socklen_t length) {
    if (!is_internet(address) || !is_this_machine(address, length)) return false;
    InnerName target = inner_name_of(address), own = target;
    own.serial = next_serial();
    if (!(own.port = inner_port(descriptor))) own.port = port_of(own.serial);
    int inner = open_inner(&own);
    const struct in6_addr LISTENED_AT[] = {target.address, in6addr_any, ANY_IPV4};
    for (size_t i = 0; i < COUNT_OF(LISTENED_AT); i++) {
        target.address = LISTENED_AT[i];
        if (connect(inner, (struct sockaddr *)&target, sizeof target) == 0)
            return swap(descriptor, inner) == 0;
    }
    close(inner);
    return false;
}

static int connect_to(int descriptor, const struct sockaddr *address, socklen_t length) {
    bool stream = is_stream(descriptor);
    if (stream && connect_inside(descriptor, address, length)) return 0;
    if (inner_port(descriptor) && swap(descriptor, socket(address->sa_family, SOCK_STREAM, 0)) != 0)
        return -1;
    int result = connect(descriptor, address, length);
    struct pollfd refusal = {.fd = descriptor};
    if (stream && is_internet(address) && (result == 0 || (errno == EINPROGRESS && !poll(&refusal, 1, 0))))
        scheduler_follow_real_time();
    return result;
}

typedef int NameGetter(int descriptor, __SOCKADDR_ARG name, socklen_t *length);

// A listener's wildcard stands for the address that was connected to, which the other end has in its name.
static int get_name(int descriptor, struct sockaddr *address, socklen_t *length, NameGetter *this_end,
                    NameGetter *other_end) {
    InnerName name, other;
    socklen_t size = sizeof name;
    if (this_end(descriptor, (struct sockaddr *)&name, &size) != 0 || !is_inner(&name, size))
        return this_end(descriptor, address, length);
    if (!name.serial && other_end(descriptor, (struct sockaddr *)&other, &size) == 0)
        name.address = other.address;
    struct sockaddr_in6 six = {
        .sin6_family = AF_INET6, .sin6_port = (in_port_t)name.port, .sin6_addr = name.address};
    memcpy(address, &six, MIN(*length, sizeof six));
    *length = sizeof six;
    return 0;
}

static int get_own_name(int descriptor, struct sockaddr *address, socklen_t *length) {
    return get_name(descriptor, address, length, getsockname, getpeername);
}

static int get_peer_name(int descriptor, struct sockaddr *address, socklen_t *length) {
    return get_name(descriptor, address, length, getpeername, getsockname);
}

static int accept_from(int listener, struct sockaddr *address, socklen_t *length) {
    if (!repeatable_await(listener, POLLIN)) return -1;
    if (!inner_port(listener)) return accept(listener, address, length);
    int descriptor = accept(listener, NULL, NULL);
    if (descriptor >= 0 && address) get_peer_name(descriptor, address, length);
    return descriptor;
}

// TCP's own options mean nothing to a Unix socket. They can be set, and read as zero.
static int set_option(int descriptor, int level, int option, const void *value, socklen_t length) {
    int result = setsockopt(descriptor, level, option, value, length);
    return result != 0 && errno == EOPNOTSUPP && inner_port(descriptor) ? 0 : result;
}

static int get_option(int descriptor, int level, int option, void *value, socklen_t *length) {
    int result = getsockopt(descriptor, level, option, value, length);
    if (result == 0 || errno != EOPNOTSUPP || !inner_port(descriptor)) return result;
    memset(value, 0, *length);
    return 0;
}

const Export REPEATABLE_SOCKETS[] = {
    {"bind", bind_socket},      {"listen", listen_on},         {"connect", connect_to},
    {"accept", accept_from},    {"getsockname", get_own_name}, {"getpeername", get_peer_name},
    {"setsockopt", set_option}, {"getsockopt", get_option},    {0},
};
