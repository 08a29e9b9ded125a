/* Placing a frame: its module, its link-time address, and whether the binary may name it. */
#ifndef PROF_SYMBOLIZE_SITE_H
#define PROF_SYMBOLIZE_SITE_H
#include "symbolize/module.h"
#include "symbolize/stream_names.h"

/* A recorded frame, and where it lies. */
struct site {
	const struct frame *frame;
	struct str module_name;
	struct module *module; /* Null if the frame is to keep the function that it came with */
	uint64_t address;      /* link-time, if `is_linked` */
	bool is_linked;	       /* write `address` in place of the frame's own */
};

static inline bool has_function(const struct frame *frame)
{
	return frame->function.len && !str_eq(frame->function, UNKNOWN_FUNCTION);
}

static inline struct symbol *function_at(const struct module *module, uint64_t address)
{
	return symtab_function_at(&module->binary->symtab, address);
}

/*
 * Fill in @site for @frame, which is one of @rec's, opening its module if need be. @bias is taken
 * off an address of the main program.
 */
int site_locate(struct modules *modules, struct stream_names *names, const struct record *rec,
		const struct frame *frame, uint64_t bias, struct site *site, struct error *err);

#endif
