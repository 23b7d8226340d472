#include "cli/serve/http.h"

#include "base/library.h"
#include "base/memory.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define LIBRARY_FILE "libmicrohttpd.so.12"

// clang-format off
#define LIBRARY_FUNCTIONS(X) \
    X(start_daemon) X(stop_daemon) X(lookup_connection_value) X(get_connection_info) \
    X(create_response_from_buffer) X(add_response_header) X(queue_response) X(destroy_response)
// clang-format on

static struct {
#define DECLARE(name) __typeof__(MHD_##name) *(name);
    LIBRARY_FUNCTIONS(DECLARE)
} library;

enum { TOKEN_BYTES = 16, TOKEN_LENGTH = 2 * TOKEN_BYTES, IDLE_SECONDS = 60, STACK_BYTES = 8 << 20 };

static const char *const HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; "
     "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
};

struct HttpServer {
    int socket; // until the daemon takes it over
    struct MHD_Daemon *daemon;
    uint16_t port;
    char token[TOKEN_LENGTH + 1], url[TOKEN_LENGTH + sizeof "http://127.0.0.1:65535//"];
    HttpHandler *handle;
    void *context;
};

typedef struct {
    char bytes[HTTP_MOST_BODY_BYTES + 1];
    size_t size;
} Body;

// The library brings GnuTLS and seven more with it, which would slow the start of every command.
static bool load_library(Error *error) {
    void *handle = LIBRARY_OPEN(LIBRARY_FILE);
#define LOAD(name)                                                                                           \
    if (!handle || !(library.name = LIBRARY_FIND(handle, MHD_##name)))                                       \
        return error_environment(error, "explore needs " LIBRARY_FILE "; install libmicrohttpd");
    LIBRARY_FUNCTIONS(LOAD)
    return true;
}

// ---- Guards

static bool make_token(char *token, Error *error) {
    uint8_t bytes[TOKEN_BYTES];
    int source = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    bool ok = (source >= 0 && read(source, bytes, sizeof bytes) == sizeof bytes) ||
              error_errno(error, "cannot read /dev/urandom");
    if (source >= 0) close(source);
    for (size_t i = 0; ok && i < TOKEN_BYTES; i++) snprintf(token + 2 * i, 3, "%02x", bytes[i]);
    return ok;
}

// It takes the same time wherever the first difference lies.
static bool has_token(const HttpServer *server, const char *url) {
    if (url[0] != '/' || strlen(url) < TOKEN_LENGTH + 2) return false;
    unsigned difference = url[1 + TOKEN_LENGTH] != '/';
    for (size_t i = 0; i < TOKEN_LENGTH; i++) difference |= (unsigned)(url[1 + i] ^ server->token[i]);
    return difference == 0;
}

static bool is_loopback(const char *host) {
    static const char *const NAMES[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < COUNT_OF(NAMES); i++) {
        if (strncasecmp(host, NAMES[i], strlen(NAMES[i])) != 0) continue;
        const char *port = host + strlen(NAMES[i]);
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    return library.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

// Judges a request by its headers, before any of its body is read. The status is 0 if it may go on.
static HttpResponse refusal(const HttpServer *server, struct MHD_Connection *connection, const char *url,
                            const char *method) {
    static const char SCHEME[] = "http://";
    const char *host = header(connection, "Host"), *origin = header(connection, "Origin"),
               *length = header(connection, "Content-Length");
    if (!is_loopback(host)) return http_text(HTTP_FORBIDDEN, "The host must be 127.0.0.1 or localhost.");
    if (origin && !(text_starts_with(origin, SCHEME) && strcasecmp(origin + strlen(SCHEME), host) == 0))
        return http_text(HTTP_FORBIDDEN, "Only the explorer's own page may ask.");
    if (!has_token(server, url))
        return http_text(HTTP_FORBIDDEN, "Open the whole URL that `heapsift explore` printed.");
    if (!text_has_word("GET HEAD POST", method))
        return http_text(HTTP_WRONG_METHOD, "The method must be GET or POST.");
    if (header(connection, "Transfer-Encoding") ||
        (length && strtoull(length, NULL, 10) > HTTP_MOST_BODY_BYTES))
        return http_text(HTTP_TOO_LARGE, "A request must state its length, which is at most 64 KB.");
    return (HttpResponse){0};
}

// ---- Requests

HttpResponse http_text(HttpStatus status, const char *message) {
    return (HttpResponse){status, "text/plain; charset=utf-8", memory_copy_text(message)};
}

static enum MHD_Result respond(struct MHD_Connection *connection, HttpResponse response) {
    struct MHD_Response *reply =
        library.create_response_from_buffer(strlen(response.body), response.body, MHD_RESPMEM_MUST_FREE);
    if (!reply) memory_exhausted(0);
    bool ok = library.add_response_header(reply, "Content-Type", response.type);
    for (size_t i = 0; ok && i < COUNT_OF(HEADERS); i++)
        ok = library.add_response_header(reply, HEADERS[i][0], HEADERS[i][1]);
    ok = ok && library.queue_response(connection, response.status, reply);
    library.destroy_response(reply);
    return ok ? MHD_YES : MHD_NO;
}

// The library calls this with the headers, then with each piece of the body, and then once more.
static enum MHD_Result receive(void *context, struct MHD_Connection *connection, const char *url,
                               const char *method, const char *version, const char *piece, size_t *size,
                               void **state) {
    (void)version;
    const HttpServer *server = context;
    Body *body = *state;
    if (!body) {
        HttpResponse response = refusal(server, connection, url, method);
        if (response.status) return respond(connection, response);
        *state = memory_new(1, sizeof *body);
        return MHD_YES;
    }
    if (*size > HTTP_MOST_BODY_BYTES - body->size) return MHD_NO;
    if (*size > 0) {
        memcpy(body->bytes + body->size, piece, *size);
        body->size += *size;
        *size = 0;
        return MHD_YES;
    }
    HttpRequest request = {
        .is_post = strcmp(method, "POST") == 0,
        .path = url + TOKEN_LENGTH + 2,
        .body = body->bytes,
        .socket = library.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .connection = connection};
    return respond(connection, server->handle(server->context, &request));
}

static void forget(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason) {
    (void)context, (void)connection, (void)reason;
    free(*state);
    *state = NULL;
}

const char *http_parameter(const HttpRequest *request, const char *name) {
    return library.lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

bool http_is_abandoned(const HttpRequest *request) {
    char byte;
    return poll(&(struct pollfd){.fd = request->socket, .events = POLLIN}, 1, 0) > 0 &&
           recv(request->socket, &byte, 1, MSG_PEEK) <= 0;
}

// ---- The server

static bool bind_port(HttpServer *server, uint16_t port, Error *error) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    server->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (server->socket < 0 || fcntl(server->socket, F_SETFD, FD_CLOEXEC) != 0 ||
        setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(server->socket, (struct sockaddr *)&address, size) != 0 ||
        listen(server->socket, SOMAXCONN) != 0 ||
        getsockname(server->socket, (struct sockaddr *)&address, &size) != 0)
        return error_errno(error, "cannot listen on port %u", port);
    server->port = ntohs(address.sin_port);
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%u/%s/", server->port, server->token);
    return true;
}

HttpServer *http_listen(uint16_t port, Error *error) {
    HttpServer *server = memory_new(1, sizeof *server);
    server->socket = -1;
    if (load_library(error) && make_token(server->token, error) && bind_port(server, port, error))
        return server;
    http_close(server);
    return NULL;
}

bool http_serve(HttpServer *server, HttpHandler *handle, void *context, Error *error) {
    server->handle = handle;
    server->context = context;
    // clang-format off
    server->daemon = library.start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, receive, server,
        MHD_OPTION_LISTEN_SOCKET, server->socket,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)HTTP_MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HTTP_MOST_HEADER_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
        MHD_OPTION_NOTIFY_COMPLETED, forget, NULL,
        MHD_OPTION_END);
    // clang-format on
    if (!server->daemon) return error_environment(error, "cannot start the web server");
    server->socket = -1;
    return true;
}

void http_close(HttpServer *server) {
    if (!server) return;
    if (server->daemon) library.stop_daemon(server->daemon);
    if (server->socket >= 0) close(server->socket);
    free(server);
}

uint16_t http_port(const HttpServer *server) {
    return server->port;
}

const char *http_url(const HttpServer *server) {
    return server->url;
}
