/* The old names of what search_options.h declares. */
#include "cli/search_options.h"
#include "symbolize/symbolize.h"

#define SEARCHING_OPTIONS SEARCH_OPTIONS, NO_DEMANGLE_OPTION
#define searching_option(search, options, cli, key) search_option(search, cli, key)
