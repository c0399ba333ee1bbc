/* Ctrl-C and SIGTERM for the `lucida` command. Neither usual handling will do. The interpreter's
 * handler raises a Lua error, which a batch would take for one file's failure. Dying at once would
 * leave a temporary file behind on a file system such as NFS. So the handler only records the
 * signal, and the command ends once the writes in progress have finished. */
#include <signal.h>
#include <unistd.h>

#include "bind/function.h"

enum { GRACE_SECONDS = 2 };

static volatile sig_atomic_t caught;

/* Ends the process by the signal that was caught. A shell stops its own loop only if the command
 * died of the signal, and not if it exited. */
static void die(int unused)
{
    (void)unused;
    signal(caught, SIG_DFL);
    raise(caught);
}

/* A second signal ends the command at once. So does the alarm, in case the command is stuck in the
 * user's edit or in a read. */
static void on_signal(int number)
{
    if (caught)
        die(0);
    caught = number;
    signal(SIGALRM, die);
    alarm(GRACE_SECONDS);
}

/* Lets Ctrl-C end the process at once, which is safe until the command starts writing files. */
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
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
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
