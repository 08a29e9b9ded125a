/* The unwind tables of one binary, .eh_frame and .debug_frame, and the rules that they give. */
#ifndef PROF_UNWIND_TABLES_H
#define PROF_UNWIND_TABLES_H
#include "binary/binary.h"
#include "unwind/abi.h"

struct unwind_tables;

/* @binary must outlive the result. */
struct unwind_tables *unwind_tables_open(struct binary *binary, const struct abi *abi);
void unwind_tables_close(struct unwind_tables *tables); /* accepts null */

/* The rule for the link-time address @pc. @exact is false if it is a return address. */
struct rule unwind_tables_rule(struct unwind_tables *tables, uint64_t pc, bool exact);

#endif
