#include "util/error.h"

#include "util/text.h"

void error_format(struct error *error, const char *format, ...)
{
    va_list arguments;

    if (!error)
        return;
    va_start(arguments, format);
    text_format_safely(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

const char *error_text(const struct error *error, int code)
{
    return error->message[0] ? error->message : strerror(-code);
}
