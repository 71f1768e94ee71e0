#include "fuzz.h"

#include "sqlwitness/http.h"

#include <string.h>
#include <time.h>

static struct {
    const json_t *replies;
    const char *origin;
    size_t next;
    time_t waited;
} server;

void server_script(const json_t *replies, const char *origin) {
    server = (__typeof__(server)){.replies = replies, .origin = origin};
}

/* The linker's --wrap chooses these two names. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
bool __wrap_http_send(Arena *arena, const HttpRequest *request, HttpResponse *response,
                      Error *error) {
    REQUIRE_OF(request->url, string_starts(request->url, server.origin));
    const json_t *reply = json_array_get(server.replies, server.next++);
    *response = (HttpResponse){.body = ""};
    if (!reply)
        return fail(error, "no reply");
    const json_t *body = json_object_get(reply, "body"), *header = NULL;
    response->status = (long)(json_integer_value(json_object_get(reply, "status")) % 1000);
    response->body =
        json_is_string(body) ? json_string_value(body) : json_dumped(arena, body, JSON_COMPACT);
    response->size = strlen(response->body);
    size_t i = 0;
    json_array_foreach (json_object_get(reply, "headers"), i, header)
        if (json_is_string(header))
            PUSH(arena, &response->headers, json_string_value(header));
    return true;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __wrap_nanosleep(const struct timespec *span, struct timespec *left) {
    enum { LONGEST_WAIT = 180 };
    (void)left;
    REQUIRE(span->tv_sec >= 0 && span->tv_nsec >= 0 && span->tv_nsec < 1000000000);
    server.waited += span->tv_sec;
    REQUIRE(server.waited <= LONGEST_WAIT);
    return 0;
}
