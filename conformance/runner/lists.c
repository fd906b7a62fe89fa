#include "lists.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "status.h"

enum { DECIMAL = 10, HEX = 16, FIELD_SHIFT = 52, FIELD_MASK = 0x7ff };

static bool accept(const char **text, const char *word)
{
    bool found = **text == *word && strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static void require(bool is_sound)
{
    if (!is_sound)
        give_up("a list or a number is malformed");
}

/* Reads the number, and then `after`, which may be empty. */
static uint64_t read_number(const char **text, int base, const char *after)
{
    char *end;
    uint64_t number = strtoull(*text, &end, base);
    require(isxdigit((unsigned char)**text) && end != *text);
    *text = end;
    require(!*after || accept(text, after));
    return number;
}

static uint64_t split_mix(uint64_t *state)
{
    uint64_t w = *state += 0x9e3779b97f4a7c15;
    w = (w ^ w >> 30) * 0xbf58476d1ce4e5b9;
    w = (w ^ w >> 27) * 0x94d049bb133111eb;
    return w ^ w >> 31;
}

static void read_stream(const char **text, bit_array *list)
{
    uint64_t state = read_number(text, DECIMAL, ",");
    bit_array part = extend(list, read_number(text, DECIMAL, ","));
    uint64_t lowest = read_number(text, DECIMAL, ",");
    uint64_t highest = read_number(text, DECIMAL, "");
    bool is_masked = accept(text, ",");
    uint64_t keep = is_masked ? read_number(text, HEX, ",") : UINT64_MAX;
    uint64_t flip = is_masked ? read_number(text, HEX, "") : 0;
    require(accept(text, ")") && lowest <= highest && highest <= FIELD_MASK);

    int sign_shift = 8 * list->type->bytes - 1;
    int fraction_bits = sb_precision(list->type->kind) - 1;
    for (size_t i = 0; i < part.count; i++) {
        uint64_t w = split_mix(&state);
        uint64_t field = lowest + (w >> FIELD_SHIFT & FIELD_MASK) % (highest - lowest + 1);
        uint64_t sign = w >= SB_TOP_BIT;
        uint64_t fraction = w & sb_low_bits(fraction_bits);
        set_item(part, i, ((sign << sign_shift | field << fraction_bits | fraction) & keep) ^ flip);
    }
}

static void read_range(const char **text, bit_array *list)
{
    uint64_t first = read_number(text, HEX, ",");
    bit_array part = extend(list, read_number(text, DECIMAL, ")"));
    for (size_t i = 0; i < part.count; i++)
        set_item(part, i, first + i);
}

static void read_below(const char **text, bit_array *list)
{
    uint64_t state = read_number(text, DECIMAL, ",");
    bit_array part = extend(list, read_number(text, DECIMAL, ","));
    uint64_t bound = read_number(text, DECIMAL, ")");
    require(bound > 0);
    for (size_t i = 0; i < part.count; i++)
        set_item(part, i, split_mix(&state) % bound);
}

static void read_every(const char **text, bit_array list)
{
    uint64_t first = read_number(text, DECIMAL, ",");
    uint64_t step = read_number(text, DECIMAL, ",");
    uint64_t keep = read_number(text, HEX, ",");
    uint64_t flip = read_number(text, HEX, ")");
    require(step > 0 && step <= UINT32_MAX);
    for (uint64_t i = first; i < list.count; i += step)
        set_item(list, (size_t)i, (get_item(list, (size_t)i) & keep) ^ flip);
}

static void read_pairs(const char **text, bit_array *list)
{
    uint64_t repeats = read_number(text, DECIMAL, ",");
    uint64_t copies = read_number(text, DECIMAL, ")");
    require(list->count <= UINT8_MAX && repeats <= UINT16_MAX && copies <= UINT16_MAX);
    bit_array values = *list;
    *list = new_array(values.type, 0);
    bit_array all = extend(list, 2 * repeats * values.count * values.count * copies);
    for (size_t i = 0; i < all.count / 2; i++) {
        size_t pair = (size_t)(i / repeats);
        set_item(all, 2 * i, get_item(values, pair / values.count % values.count));
        set_item(all, 2 * i + 1, get_item(values, pair % values.count));
    }
    free(values.items);
}

static void read_repeat(const char **text, bit_array *list)
{
    uint64_t repeats = read_number(text, DECIMAL, ",");
    uint64_t copies = read_number(text, DECIMAL, ")");
    require(list->count <= UINT16_MAX && repeats <= UINT16_MAX && copies <= UINT16_MAX);
    bit_array values = *list;
    *list = new_array(values.type, 0);
    bit_array all = extend(list, repeats * values.count * copies);
    for (size_t i = 0; i < all.count; i++)
        set_item(all, i, get_item(values, (size_t)(i / repeats) % values.count));
    free(values.items);
}

bit_array read_list(const char *text, const item_type *type)
{
    bit_array list = new_array(type, 0);
    if (strcmp(text, "-") == 0)
        return list;
    do {
        if (accept(&text, "stream("))
            read_stream(&text, &list);
        else if (accept(&text, "range("))
            read_range(&text, &list);
        else if (accept(&text, "below("))
            read_below(&text, &list);
        else if (accept(&text, "every("))
            read_every(&text, list);
        else if (accept(&text, "pairs("))
            read_pairs(&text, &list);
        else if (accept(&text, "repeat("))
            read_repeat(&text, &list);
        else
            set_item(extend(&list, 1), 0, read_number(&text, HEX, ""));
    } while (accept(&text, ","));
    require(!*text && list.count % parts_of(type) == 0);
    return list;
}

uint64_t read_decimal(const char *text)
{
    uint64_t number = read_number(&text, DECIMAL, "");
    require(!*text);
    return number;
}

size_t read_count(const char *text)
{
    uint64_t count = read_decimal(text);
    require(count < SIZE_MAX);
    return (size_t)count;
}
