/* Makes host allocations fail, and finds those that leak. Only allocations on behalf of lucida and
 * the libraries that it links count: not Lua's, the loader's or the driver's. A ThreadSanitizer
 * build has its own malloc, so there nothing fails and nothing leaks. */
#ifndef TRUST_ALLOCATIONS_H
#define TRUST_ALLOCATIONS_H

#include <stdbool.h>

/* Starts watching. The `nth` allocation from now fails, and so do the `count` - 1 after it. */
void allocations_fail(long nth, long count);

/* Stops the failures, and returns how many there were. */
long allocations_heal(void);

/* Stops watching, and returns how many blocks made meanwhile were never freed. */
long allocations_leaked(void);

/* Set on a thread whose allocations are known not to count. */
extern _Thread_local bool allocations_ignored;

#endif
