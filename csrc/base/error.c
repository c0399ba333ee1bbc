#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void lc_error_set(lc_error *err, lc_status status, const char *format, ...)
{
    char message[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    memcpy(err->message, message, strlen(message) + 1);
    err->status = status;
}
