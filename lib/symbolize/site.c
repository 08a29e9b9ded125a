#include "symbolize/site.h"

/* Whether the binary has a function called @name at @address. */
static bool binary_agrees(struct stream_names *names, const struct module *module, uint64_t address,
			  struct str name)
{
	struct symbol *function = function_at(module, address);

	return symtab_is_called(&module->binary->symtab, function, name) ||
	       str_eq(stream_name(names, symtab_name(&module->binary->symtab, function)), name);
}

/*
 * Decide whether to rename a frame that came with a function. The binary must be verified, or have
 * the same name there. Even then, a frame with a line stays as it is if the binary has no lines.
 */
static void weigh_own_name(struct stream_names *names, const struct record *rec, struct site *site)
{
	const struct frame *frame = site->frame;
	struct module *module = site->module;
	bool is_caller = rec->kind == RECORD_SAMPLE && frame != record_real_frame(rec, 0);

	if (module->verified ||
	    binary_agrees(names, module, site->address - is_caller, frame->function)) {
		if (frame->file.len && !module->lines)
			site->module = nullptr;
		return;
	}
	site->module = nullptr;
	site->is_linked &= frame->address_kind == ADDRESS_LINKED;
	/* A pmcstat map names no programs, so this sample may be of another one. */
	if (!frame->module.len && rec->kind == RECORD_SAMPLE && frame->size == 1 &&
	    !frame->file.len && !record_has_stack(rec) && module->binary->machine)
		site->module_name = STR("[other]");
}

int site_locate(struct modules *modules, struct stream_names *names, const struct record *rec,
		const struct frame *frame, uint64_t bias, struct site *site, struct error *err)
{
	*site = (struct site){ frame, frame->module, .address = frame->address };
	if (frame->role == FRAME_LABEL || frame->address_kind == ADDRESS_NONE)
		return 0;

	struct module *module = modules_get(modules, frame->module);

	if (!module->searched) {
		module->came_named = has_function(frame);
		if (module_open(modules, module, err) < 0)
			return -1;
	}
	site->module_name = module->name;
	if (frame->address_kind == ADDRESS_LINKED) {
		site->address -= !frame->module.len && frame->address >= bias ? bias : 0;
		site->is_linked = true;
		/* Run-time addresses in the kernel hold for one boot, which may not be this one. */
		site->module = module->binary && !module->keeps_offsets ? module : nullptr;
	} else if (module->binary &&
		   module_resolve_offset(modules, module, frame, &site->address)) {
		site->is_linked = !module->keeps_offsets;
		site->module = module;
	}
	if (site->module && has_function(frame))
		weigh_own_name(names, rec, site);
	return 0;
}
