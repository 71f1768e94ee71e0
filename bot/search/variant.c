/* Pairs of values that differ, and that a careless key or conversion takes for one. */
#include "field.h"

#include <ctype.h>
#include <string.h>

static const char *recased(Arena *arena, const char *text, size_t letters) {
    char *copy = string_copy(arena, text);
    for (char *at = copy; *at && letters; at++)
        if (isalpha((unsigned char)*at)) {
            *at = (char)(*at ^ ' ');
            letters--;
        }
    return copy;
}

static void vary_text(Arena *arena, size_t variant, Value *one, Value *two) {
    static const char *const PAIRS[][2] = {{"42", "042"},
                                           {"a b", "a-b"},
                                           {"a b", "ab"},
                                           {"ada@example.com", "ada@example.org"},
                                           {"2024-05-06 07:08:09", "2024-05-06 21:30:00"},
                                           {"1.5", "1.50"},
                                           {"a_b", "a b"},
                                           {"2024-05-06 07:08:09", "2024-05-06T07:08:09Z"}};
    const char *text = one->bytes;
    switch (variant) {
    case VARIANT_CAPITAL:
        *two = value_text(recased(arena, text, 1));
        break;
    case 2:
        *two = value_text(string_format(arena, "%s ", text));
        break;
    case 3:
        *two = value_text(string_format(arena, " %s", text));
        break;
    case 4:
        *two = value_text(string_format(arena, "%sx", text));
        break;
    case 5:
        *two = value_text(string_format(arena, "x%s", text));
        break;
    default:
        *one = value_text(PAIRS[(variant - 6) % COUNT_OF(PAIRS)][0]);
        *two = value_text(PAIRS[(variant - 6) % COUNT_OF(PAIRS)][1]);
    }
}

void field_vary(Arena *arena, const Field *field, size_t variant, Value *one, Value *two) {
    enum { NOON = 1714996800 };
    Value first = *one;
    Value second = *one;
    const int64_t step = variant % 2 ? 1 : -1;
    if (variant && field_is_temporal(field) && field->domain != DOMAIN_DATE) {
        first = field_moment(arena, field, NOON);
        second = field->domain == DOMAIN_MILLISECONDS && variant % 3 == 0
                     ? value_integer(first.integer + 1)
                     : field_moment(arena, field, NOON + (variant % 2 ? 1 : 3600));
    } else if (!variant || field->domain >= DOMAIN_BLOB || field_is_opaque(field)) {
        /* These domains have no near misses. */
    } else if (first.type == VALUE_TEXT && field_is_textual(field)) {
        vary_text(arena, variant, &first, &second);
    } else if (first.type == VALUE_REAL) {
        second = value_real(first.real + (variant % 2           ? 0.25
                                          : field->decimals > 0 ? 0.01
                                                                : 0x1p-10));
    } else if (first.type == VALUE_INTEGER && first.integer > INT64_MIN + 1 &&
               first.integer < INT64_MAX) {
        second = value_integer(variant % 5 == 4 && !field->is_key ? -first.integer
                                                                  : first.integer + step);
    }
    const bool fits = field_fits(field, first) && field_fits(field, second);
    *one = fits ? first : *one;
    *two = fits ? second : *one;
}

void fields_shift(Arena *arena, const Field *first, const Field *second, const char *separator,
                  Value *one, Value *two) {
    const size_t left = first->position;
    const size_t right = second->position;
    if (field_is_opaque(first) || field_is_opaque(second))
        return;
    if (field_is_textual(first) && field_is_textual(second)) {
        one[left] = value_text(string_format(arena, "a%sb", separator));
        one[right] = value_text("c");
        two[left] = value_text("a");
        two[right] = value_text(string_format(arena, "b%sc", separator));
        return;
    }
    const char *const digits[] = {"1", "23", "12", "3"};
    Value *const cells[] = {&one[left], &one[right], &two[left], &two[right]};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        const Field *field = i % 2 ? second : first;
        if (field->domain <= DOMAIN_INTEGER && !field->is_key)
            *cells[i] = field->domain == DOMAIN_INTEGER ? value_parse_number(digits[i])
                                                        : value_text(digits[i]);
    }
}
