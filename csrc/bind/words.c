#include "bind/words.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "bind/image.h"

enum { LONGEST_SHOWN = 40 };

__attribute__((format(printf, 2, 3))) static void say(lc_phrase *phrase, const char *format, ...)
{
    size_t used = strlen(phrase->text);
    va_list args;
    va_start(args, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, args);
    va_end(args);
}

static void say_string(lc_phrase *phrase, const char *text, size_t size)
{
    say(phrase, "\"");
    for (size_t i = 0; i < LC_MIN(size, LONGEST_SHOWN); i++)
        say(phrase, iscntrl((unsigned char)text[i]) ? "\\%d" : "%c", text[i]);
    say(phrase, size > LONGEST_SHOWN ? "...\"" : "\"");
}

/* As it was most likely typed, yet never so short that a fraction looks whole. */
static void say_exactly(lc_phrase *phrase, double number)
{
    char brief[32];
    snprintf(brief, sizeof brief, "%.15g", number);
    say(phrase, "%.*g", strtod(brief, NULL) == number ? 15 : 17, isnan(number) ? NAN : number);
}

lc_phrase lc_describe_value(lua_State *L, const lc_state *state, int index)
{
    lc_phrase phrase = {""};
    const lc_image *image = lc_test_image(L, state, index);
    size_t size;
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL: say(&phrase, "nil"); break;
    case LUA_TBOOLEAN: say(&phrase, lua_toboolean(L, index) ? "true" : "false"); break;
    case LUA_TNUMBER: say_exactly(&phrase, lua_tonumber(L, index)); break;
    case LUA_TSTRING: {
        const char *text = lua_tolstring(L, index, &size);
        say_string(&phrase, text, size);
        break;
    }
    case LUA_TTABLE:
        size = lua_rawlen(L, index);
        say(&phrase, size ? "a list of %zu" : "a table with no list in it", size);
        break;
    default:
        if (image)
            say(&phrase, image->node ? "an image" : "an image that has been freed");
        else
            say(&phrase, "a %s", luaL_typename(L, index));
    }
    return phrase;
}

static void say_number(lc_phrase *phrase, const lc_parameter *param, int accepts)
{
    bool bounded = param->min < param->max, any = (accepts & LC_ANY_REAL) || bounded;
    say(phrase, accepts & LC_WHOLE ? "a whole number" : any ? "a number" : "a finite number");
    if (accepts & LC_POSITIVE)
        say(phrase, " above 0");
    if (bounded && accepts & LC_POSITIVE)
        say(phrase, " and at most %.16g", param->max);
    else if (bounded)
        say(phrase, " from %.16g to %.16g", param->min, param->max);
}

lc_phrase lc_describe_wanted(const lc_parameter *param, int accepts)
{
    static const struct {
        int kind;
        const char *words;
    } kinds[] = {{LC_IMAGE, "an image"},
                 {LC_CHOICE, NULL},
                 {LC_NUMBER | LC_WHOLE, NULL},
                 {LC_LIST, "a list of numbers"},
                 {LC_ROWS, "a list of rows of numbers"},
                 {LC_BOOLEAN, "true or false"},
                 {LC_TEXT, "a string with no zero byte"},
                 {LC_BYTES, "a string"},
                 {LC_FUNCTION, "a function"},
                 {LC_TABLE, "a table"},
                 {LC_ANY, "given"}};
    lc_phrase phrase = {""};
    if (accepts & (LC_MANY | LC_REST))
        return (lc_phrase){"a list of images"};
    for (int i = 0; i < LC_COUNT(kinds); i++) {
        if (!(accepts & kinds[i].kind))
            continue;
        if (phrase.text[0])
            say(&phrase, " or ");
        if (kinds[i].words)
            say(&phrase, "%s", kinds[i].words);
        else if (kinds[i].kind != LC_CHOICE)
            say_number(&phrase, param, accepts);
        else
            for (const char *const *name = param->choices; *name; name++)
                say(&phrase, "%s\"%s\"",
                    name == param->choices ? ""
                    : name[1]              ? ", "
                                           : " or ",
                    *name);
    }
    return phrase;
}

/* The letters to add, drop or change to turn `typed` into `known`, whatever their case. */
static int distance(const char *typed, const char *known)
{
    int row[LONGEST_SHOWN + 1] = {0}, size = (int)strnlen(typed, LONGEST_SHOWN);
    for (int k = 0; k <= size; k++)
        row[k] = k;
    for (; *known; known++) {
        int diagonal = row[0]++;
        for (int k = 1; k <= size; k++) {
            int change = diagonal + (tolower((unsigned char)typed[k - 1]) != *known);
            diagonal = row[k];
            row[k] = LC_MIN(change, LC_MIN(row[k], row[k - 1]) + 1);
        }
    }
    return row[size];
}

lc_phrase lc_describe_options(const lc_parameter *options, const char *key)
{
    const lc_parameter *nearest = options;
    for (const lc_parameter *option = options; option->name; option++)
        if (distance(key, option->name) < distance(key, nearest->name))
            nearest = option;
    lc_phrase phrase = {""};
    say(&phrase, "did you mean \"%s\"? The options are ", nearest->name);
    for (const lc_parameter *option = options; option->name; option++)
        say(&phrase, "%s%s", option == options ? "" : ", ", option->name);
    return phrase;
}
