/* One HTTP request at a time, through libcurl, which is loaded on first use. It follows no
 * redirect and retries nothing, so a secret goes only where the caller sends it. */
#ifndef SQLWITNESS_HTTP_H
#define SQLWITNESS_HTTP_H

#include "sqlwitness/support.h"

typedef struct {
    const char *method, *url; /* http or https */
    StringList headers;       /* "Name: value"; User-Agent is added */
    const char *body;         /* JSON, or NULL */
    long timeout;             /* for the whole exchange, in seconds */
    size_t limit;             /* on the reply's body, in bytes */
} HttpRequest;

typedef struct {
    long status;
    StringList headers;
    const char *body; /* has a NUL after its `size` bytes */
    size_t size;
    bool timed_out, too_large; /* why it failed; the status is set too, if one came */
} HttpResponse;

/* Any status is a success. It fails where no whole reply came, and the server may or may not have
 * acted. The error holds no header. */
bool http_send(Arena *arena, const HttpRequest *request, HttpResponse *response, Error *error);
/* Whether it is a plain http address of this machine. Such a request goes through no proxy. */
bool http_is_loopback(const char *url);
/* Borrowed from the response, or NULL. */
const char *http_header(const HttpResponse *response, const char *name);
/* As one part of a URL's path or query. Slashes stay if `keep_slashes`. */
const char *http_escape(Arena *arena, const char *text, bool keep_slashes);

#endif
