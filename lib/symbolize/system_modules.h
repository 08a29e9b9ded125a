/*
 * The kernel, its modules, the vDSO and generated code may have no file of their own. They fall
 * back on what the running system offers.
 */
#ifndef PROF_SYMBOLIZE_SYSTEM_MODULES_H
#define PROF_SYMBOLIZE_SYSTEM_MODULES_H
#include "symbolize/query.h"

/* The binary of a module that the user named no file for. */
struct binary *query_open_unnamed(const struct query *query);
/* The file that -k names. */
struct binary *query_open_given_kernel(const struct query *query);

/* Whether @path is the list of functions that a JIT compiler writes. */
bool is_jit_map(struct str path);

#endif
