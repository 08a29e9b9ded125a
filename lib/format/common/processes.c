#include "format/common/processes.h"

void processes_free(struct processes *processes)
{
	address_spaces_free(&processes->spaces);
	vec_free(&processes->mappings);
	pairs_free(&processes->ids);
	vec_free(&processes->by_id);
	strings_free(&processes->names);
}

static struct process_state *process_of(struct processes *processes, uint32_t id)
{
	if (id == KERNEL_PID)
		return &processes->kernel;

	uint32_t index = pairs_add(&processes->ids, id, 0);

	vec_extend(&processes->by_id, index + 1);
	return &processes->by_id.v[index];
}

static uint32_t add_mapping(struct processes *processes, const struct module_mapping *mapping)
{
	if (!mapping)
		return NO_ID;
	vec_add(&processes->mappings, *mapping);
	return (uint32_t)(processes->mappings.n - 1);
}

void processes_map(struct processes *processes, uint32_t pid, uint64_t start, uint64_t end,
		   const struct module_mapping *mapping)
{
	uint32_t *space = &process_of(processes, pid)->space;

	*space = address_space_map(&processes->spaces, *space, start, end,
				   add_mapping(processes, mapping));
}

void processes_map_open(struct processes *processes, uint32_t pid, uint64_t start,
			const struct module_mapping *mapping)
{
	uint32_t *space = &process_of(processes, pid)->space;

	*space = address_space_map_open(&processes->spaces, *space, start,
					add_mapping(processes, mapping));
}

void processes_unmap_open(struct processes *processes, uint32_t pid, uint64_t start, uint64_t end)
{
	uint32_t *space = &process_of(processes, pid)->space;

	*space = address_space_unmap_open(&processes->spaces, *space, start, end);
}

void processes_set_space(struct processes *processes, uint32_t pid, uint32_t space)
{
	process_of(processes, pid)->space = space;
}

void processes_set_name(struct processes *processes, uint32_t tid, struct str name)
{
	process_of(processes, tid)->name =
		name.len ? strings_keep(&processes->names, name) : STR("");
}

const struct module_mapping *processes_mapping(const struct processes *processes, uint32_t space,
					       uint64_t address)
{
	uint32_t index = address_space_find(&processes->spaces, space, address);

	return index == NO_ID ? nullptr : &processes->mappings.v[index];
}
