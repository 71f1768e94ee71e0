#include "order.h"

#include <string.h>

int text_order(const char *left, const char *right) {
    static const char DIGITS[] = "0123456789";
    if (!left || !right)
        return COMPARE(left != NULL, right != NULL);
    while (*left && *right) {
        size_t left_digits = strspn(left, DIGITS), right_digits = strspn(right, DIGITS);
        if (left_digits && right_digits)
            RETURN_IF_DIFFERENT(COMPARE(left_digits, right_digits));
        size_t size = left_digits && right_digits ? left_digits : 1;
        RETURN_IF_DIFFERENT(memcmp(left, right, size));
        left += size;
        right += size;
    }
    return COMPARE(*left != 0, *right != 0);
}

static int compare_strings(const void *left, const void *right) {
    return text_order(*(const String *)left, *(const String *)right);
}

void strings_settle(Arena *arena, StringList *list) {
    DETACH(arena, list);
    SORT(list, compare_strings);
    FOLD(arena, list, compare_strings, DISCARD);
}
