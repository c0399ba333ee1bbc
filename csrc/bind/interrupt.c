/* Ctrl-C and SIGTERM for the `lucida` command. The interpreter's own handler raises a Lua error,
 * which a batch would take for one file's failure; and dying at once would leave a spare file on a
 * file system such as NFS. So the signal is noted, and the command ends when its writes have. */
#include <signal.h>
#include <unistd.h>

#include "bind/function.h"

enum { GRACE_SECONDS = 2 };

static volatile sig_atomic_t caught;

/* Dying of the signal, rather than exiting, is what stops a shell's loop too. */
static void die(int unused)
{
    (void)unused;
    signal(caught, SIG_DFL);
    raise(caught);
}

/* The alarm ends a command that is stuck in an edit or a read. */
static void note(int number)
{
    if (caught)
        die(0);
    caught = number;
    signal(SIGALRM, die);
    alarm(GRACE_SECONDS);
}

/* For as long as nothing is being written. */
static lc_status end_on_interrupt(lua_State *L, lc_call *call)
{
    (void)L, (void)call;
    signal(SIGINT, SIG_DFL);
    return LC_OK;
}

const lc_lua_function lc_lua_end_on_interrupt = {
    {.name = "end_on_interrupt", .needs = LC_NEEDS_PROCESS}, end_on_interrupt};

static lc_status catch_interrupts(lua_State *L, lc_call *call)
{
    (void)L, (void)call;
    signal(SIGINT, note);
    signal(SIGTERM, note);
    return LC_OK;
}

const lc_lua_function lc_lua_catch_interrupts = {
    {.name = "catch_interrupts", .needs = LC_NEEDS_PROCESS}, catch_interrupts};

static lc_status is_interrupted(lua_State *L, lc_call *call)
{
    (void)call;
    lua_pushboolean(L, caught);
    return LC_OK;
}

const lc_lua_function lc_lua_is_interrupted = {{.name = "is_interrupted"}, is_interrupted};

static lc_status die_if_interrupted(lua_State *L, lc_call *call)
{
    (void)L, (void)call;
    if (caught)
        die(0);
    return LC_OK;
}

const lc_lua_function lc_lua_die_if_interrupted = {
    {.name = "die_if_interrupted", .needs = LC_NEEDS_PROCESS}, die_if_interrupted};
