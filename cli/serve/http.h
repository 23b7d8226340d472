// The explorer's web server, on libmicrohttpd, and its guards. A heap is a secret, so:
//
// - It listens on 127.0.0.1 alone.
// - Every path starts with a random token, which keeps out the machine's other users.
// - `Host` must name loopback, which defeats DNS rebinding. Any port will do, as a tunnel may change it.
// - `Origin`, if there is one, must be that same host, which keeps out other pages in the browser.
// - Responses are never cached, framed or read by another origin, and send no referrer.
//
// A request that fails one of these gets 403 and never reaches the handler. Each connection has a thread.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

// Larger requests get 413, 414 or 431.
enum { HTTP_MOST_BODY_BYTES = 64 * 1024, HTTP_MOST_HEADER_BYTES = 64 * 1024, HTTP_MOST_CONNECTIONS = 64 };

typedef enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_WRONG_METHOD = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_TOO_MANY = 429,
    HTTP_FAILED = 500,
} HttpStatus;

typedef struct {
    bool is_post;     // or else GET or HEAD
    const char *path; // what follows the token and its slash
    const char *body;
    int socket;
    struct MHD_Connection *connection;
} HttpRequest;

typedef struct {
    HttpStatus status;
    const char *type;
    char *body; // The server releases it with free().
} HttpResponse;

typedef HttpResponse HttpHandler(void *context, const HttpRequest *request);

typedef struct HttpServer HttpServer;

// A `port` of 0 is any free one. The port is taken at once, and requests wait for http_serve(). Returns NULL
// on failure.
HttpServer *http_listen(uint16_t port, Error *error);
bool http_serve(HttpServer *server, HttpHandler *handle, void *context, Error *error);
// Waits for the handlers that are running. Accepts NULL.
void http_close(HttpServer *server);

uint16_t http_port(const HttpServer *server);
// With the token, and a slash at its end.
const char *http_url(const HttpServer *server);

// A value from the URL's query, or NULL.
const char *http_parameter(const HttpRequest *request, const char *name);
// Whether the client has closed the connection. Any thread may ask while the handler runs.
bool http_is_abandoned(const HttpRequest *request);
// A copy of the message, as plain text.
HttpResponse http_text(HttpStatus status, const char *message);
