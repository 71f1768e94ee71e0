/* One question to a model, over OpenAI's Responses API or Chat Completions. */
#include "private.h"

#include "sqlwitness/digest.h"
#include "sqlwitness/display.h"
#include "sqlwitness/http.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_TOKENS = 16000, /* reasoning counts against it */
    ATTEMPTS = 3,
    LONGEST_WAIT_MS = 30 * 1000,
    QUOTED_BYTES = 300,
    STATUS_OK = 200,
    STATUS_TIMEOUT = 408,
    STATUS_CONFLICT = 409,
    STATUS_TOO_MANY = 429,
    STATUS_SERVER_ERROR = 500,
};

typedef struct {
    Arena *arena;
    const Model *model;
    Error *error;
} Asking;

/* A server's words are untrusted, and some repeat the key. */
static const char *quoted(const Asking *call, const char *words) {
    char *copy = string_copy(call->arena, words ? words : "no reason given");
    const char *key = call->model->key;
    for (char *at = copy; key && (at = strstr(at, key)); at += strlen(key))
        memset(at, '*', strlen(key));
    return display_line(call->arena, copy, QUOTED_BYTES);
}

static const char *request_body(Arena *arena, const Model *model, const Prompt *prompt) {
    json_t *format =
        json_pack("{ss sb sO}", "name", "challenge", "strict", true, "schema", prompt->schema);
    const char *name = display_valid(arena, model->name);
    json_t *body = NULL;
    if (model->chat) {
        body = json_pack("{ss s[{ss ss} {ss ss}] s{ss so}}", "model", name, "messages", "role",
                         "system", "content", prompt->instructions, "role", "user", "content",
                         prompt->input, "response_format", "type", "json_schema", "json_schema",
                         format);
    } else {
        json_object_set_new(format, "type", json_string("json_schema"));
        body = json_pack("{ss ss ss si sb s{so}}", "model", name, "instructions",
                         prompt->instructions, "input", prompt->input, "max_output_tokens",
                         MAX_TOKENS, "store", false, "text", "format", format);
    }
    const char *text = json_dumped(arena, body, JSON_COMPACT);
    json_decref(body);
    return text;
}

static bool read_response(const Asking *call, const json_t *reply, Text *answer) {
    const char *status = text_at(reply, "status");
    if (string_equal(status, "incomplete"))
        return fail(call->error, "the model's answer was cut off: %s",
                    quoted(call, text_at(reply, "incomplete_details.reason")));
    if (!string_equal(status, "completed"))
        return fail(call->error, "the model did not finish: %s",
                    quoted(call, text_at(reply, "error.message")));
    const json_t *items = json_object_get(reply, "output");
    for (size_t item = 0; item < json_array_size(items); item++) {
        const json_t *parts = json_object_get(json_array_get(items, item), "content");
        for (size_t index = 0; index < json_array_size(parts); index++) {
            const json_t *part = json_array_get(parts, index);
            if (string_equal(text_at(part, "type"), "refusal"))
                return fail(call->error, "the model refused: %s",
                            quoted(call, text_at(part, "refusal")));
            if (string_equal(text_at(part, "type"), "output_text") && text_at(part, "text"))
                text_add(answer, text_at(part, "text"));
        }
    }
    return true;
}

static bool read_completion(const Asking *call, const json_t *reply, Text *answer) {
    const json_t *choice = json_array_get(json_object_get(reply, "choices"), 0);
    const json_t *message = json_object_get(choice, "message");
    const char *finish = text_at(choice, "finish_reason");
    if (text_at(message, "refusal"))
        return fail(call->error, "the model refused: %s",
                    quoted(call, text_at(message, "refusal")));
    if (string_equal(finish, "length") || string_equal(finish, "content_filter"))
        return fail(call->error, "the model's answer was cut off: %s", finish);
    if (text_at(message, "content"))
        text_add(answer, text_at(message, "content"));
    return true;
}

/* How long to wait before another attempt, in milliseconds; negative where none would help. */
static double retry_wait(const HttpResponse *response, const json_t *problem, int attempt) {
    const long status = response->status;
    const bool passing = status == STATUS_TIMEOUT || status == STATUS_CONFLICT ||
                         status == STATUS_TOO_MANY || status >= STATUS_SERVER_ERROR;
    if (!passing || attempt == ATTEMPTS ||
        string_equal(text_at(problem, "code"), "insufficient_quota") ||
        string_equal(text_at(problem, "type"), "insufficient_quota"))
        return -1;
    const char *precise = http_header(response, "retry-after-ms");
    const char *seconds = http_header(response, "retry-after");
    const double wait =
        precise ? strtod(precise, NULL) : 1000 * (seconds ? strtod(seconds, NULL) : attempt);
    return wait <= LONGEST_WAIT_MS ? wait : -1;
}

/* The reply of a request that succeeded, which the caller frees; or NULL. */
static json_t *exchange(const Asking *call, const HttpRequest *request) {
    for (int attempt = 1;; attempt++) {
        HttpResponse response = {0};
        if (!http_send(call->arena, request, &response, call->error)) {
            if (response.timed_out)
                fail(call->error, "the model gave no answer within %ld s; raise --timeout",
                     request->timeout);
            return NULL;
        }
        json_t *reply = json_loadb(response.body, response.size, 0, NULL);
        if (response.status == STATUS_OK) {
            if (!reply)
                fail(call->error, "the server's reply is not JSON: %s",
                     quoted(call, response.body));
            return reply;
        }
        const json_t *problem = json_object_get(reply, "error");
        const char *message = text_at(problem, "message");
        const double wait = retry_wait(&response, problem, attempt);
        fail(call->error, "the model's server answered %ld: %s", response.status,
             quoted(call, message ? message : response.body));
        json_decref(reply);
        if (wait < 0)
            return NULL;
        nanosleep(&(struct timespec){(time_t)wait / 1000, (long)wait % 1000 * 1000 * 1000}, NULL);
    }
}

bool model_ask(Arena *arena, const Model *model, const Prompt *prompt, const char **answer,
               const char **request_digest, Error *error) {
    const Asking call = {arena, model, error};
    HttpRequest request = {
        .method = "POST",
        .url = string_format(arena, "%s%s%s", model->base_url,
                             string_ends(model->base_url, "/") ? "" : "/",
                             model->chat ? "chat/completions" : "responses"),
        .body = request_body(arena, model, prompt),
        .timeout = model->timeout,
        .limit = MEBIBYTE,
    };
    if (model->key)
        PUSH(arena, &request.headers, string_format(arena, "Authorization: Bearer %s", model->key));
    json_t *reply = exchange(&call, &request);
    Text text = {.arena = arena};
    const bool read = reply && (model->chat ? read_completion : read_response)(&call, reply, &text);
    json_decref(reply);
    *answer = text_string(&text);
    *request_digest = digest_text(arena, request.body);
    return read && (text.size || fail(error, "the model's reply holds no answer"));
}
