/* Fibres that AddressSanitizer knows about. Only the first entry goes through ucontext, whose
 * switches each cost a system call. */
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "standin.h"

enum { STACK_SIZE = 512 * 1024, GUARD_SIZE = 64 * 1024 };

typedef struct {
    void *jump[5];
    const void *stack;
    size_t size;
    void (*body)(void);
} fibre;

static fibre fibres[MAX_THREADS], host, *running;

/* __builtin_longjmp may not share a function with its __builtin_setjmp. */
__attribute__((noinline)) static void jump_to(fibre *target)
{
    __builtin_longjmp(target->jump, 1);
}

/* Any thread may be the host, so a fibre learns of the host's stack each time it is entered. */
static void arrive(void *saved, bool in_fibre)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(saved, in_fibre ? &host.stack : NULL,
                                        in_fibre ? &host.size : NULL);
}

static void begin(void)
{
    arrive(NULL, true);
    running->body();
}

__attribute__((noinline)) static void start(fibre *target)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = (void *)target->stack, .ss_size = target->size};
    makecontext(&context, begin, 0);
    setcontext(&context);
}

__attribute__((noinline)) static void transfer(fibre *from, fibre *to, void (*enter)(fibre *))
{
    void *saved = NULL;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&saved, to->stack, to->size);
    if (!__builtin_setjmp(from->jump))
        enter(to);
    arrive(saved, from != &host);
}

void standin_fibre_resume(int index, void (*body)(void))
{
    running = &fibres[index];
    if (running->stack) {
        transfer(&host, running, jump_to);
        return;
    }
    char *pages = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, GUARD_SIZE, PROT_NONE))
        abort();
    *running = (fibre){.stack = pages + GUARD_SIZE, .size = STACK_SIZE, .body = body};
    transfer(&host, running, start);
}

void standin_fibre_yield(void)
{
    transfer(running, &host, jump_to);
}
