/* Side-band records: those that say what processes did, so that their samples can be read. */
#include <sys/sysmacros.h>

#include "format/perf/perf.h"

/* The upper bits of `misc` have a meaning for each type of record. */
enum {
	MISC_MMAP_DATA = 0x2000,
	MISC_MMAP_BUILD_ID = 0x4000,
	MISC_COMM_EXEC = 0x2000,
	MISC_FORK_EXEC = 0x2000,     /* the child inherits no mappings */
	MISC_LOST_FILTERED = 0x8000, /* dropped on purpose */
};

enum {
	KSYMBOL_BPF = 1,
	KSYMBOL_UNREGISTER = 1,
};

uint64_t perf_take_sample_id(const struct perf *perf, struct cursor *cur)
{
	const struct perf_event *event = perf->events.v;

	if (!event->sample_id_all)
		return 0;
	if (event->sample_type & SAMPLE_IDENTIFIER) {
		uint32_t found = perf_event_by_id(perf, perf_peek(cur, cursor_left(cur) - 8));

		event += found == NO_ID ? 0 : found;
	}

	size_t size = perf_fields_size(event, SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID |
						      SAMPLE_CPU | SAMPLE_IDENTIFIER);
	uint64_t time = perf_peek(cur, cursor_left(cur) - size);

	cur->end -= MIN(cursor_left(cur), size + perf_fields_size(event, SAMPLE_TID));
	return event->sample_type & SAMPLE_TIME ? time : 0;
}

static uint64_t end_of(uint64_t start, uint64_t size)
{
	return start + MIN(size, UINT64_MAX - start);
}

static struct perf_inode take_inode(struct cursor *cur)
{
	uint32_t major = cursor_u32(cur), minor = cursor_u32(cur);
	uint64_t number = cursor_u64(cur);

	return (struct perf_inode){ makedev(major, minor), number, cursor_u64(cur) };
}

static struct str take_build_id(struct perf *perf, struct cursor *cur)
{
	const uint8_t *field = cursor_take(cur, 4 + BUILD_ID_MAX);

	return field ? build_id_text(&perf->collector.arena, field + 4, MIN(field[0], BUILD_ID_MAX))
		     : STR("");
}

static void read_mmap(struct perf *perf, struct perf_record *record)
{
	struct cursor *cur = &record->body;
	uint32_t pid = cursor_u32(cur);

	cursor_u32(cur);

	uint64_t start = cursor_u64(cur), size = cursor_u64(cur), offset = cursor_u64(cur);
	struct cursor file = cursor_part(cur, record->type == RECORD_MMAP2 ? 32 : 0);
	struct str path = cursor_text(cur, cursor_left(cur));
	bool has_build_id = record->misc & MISC_MMAP_BUILD_ID;

	/* Guests and data do not matter, and the trampoline is an alias of the kernel's code. */
	if (cur->overrun || (record->misc & MODE_MASK) > MODE_USER ||
	    record->misc & MISC_MMAP_DATA || str_eq(path, STR("__entry_SYSCALL_64_trampoline")))
		return;

	struct module_mapping mapping =
		perf_mapping(perf, pid, start, offset, path,
			     has_build_id ? take_build_id(perf, &file) : STR(""));
	struct perf_inode inode = has_build_id ? (struct perf_inode){} : take_inode(&file);

	if (inode.number && mapping.kind == ADDRESS_OFFSET)
		perf_date_module(perf, mapping.module, &inode);
	processes_map(&perf->chains.processes, pid, start, end_of(start, size), &mapping);
}

/* Code that the kernel generated, such as a BPF program. Only this record has its name. */
static void read_ksymbol(struct perf *perf, struct cursor *cur)
{
	struct collector *collector = &perf->collector;
	uint64_t start = cursor_u64(cur), size = cursor_u32(cur);
	uint64_t type = cursor_uint(cur, 2), flags = cursor_uint(cur, 2);
	struct module_mapping mapping = {
		.module = collector_module(
			collector, type == KSYMBOL_BPF ? STR("[bpf]") : KERNEL_MODULE, STR("")),
		.function = arena_copy(&collector->arena, cursor_text(cur, cursor_left(cur))),
	};

	processes_map(&perf->chains.processes, KERNEL_PID, start, end_of(start, size),
		      flags & KSYMBOL_UNREGISTER || !mapping.function.len ? nullptr : &mapping);
}

static void read_comm(struct processes *processes, unsigned misc, struct cursor *cur)
{
	uint32_t pid = cursor_u32(cur), tid = cursor_u32(cur);

	if (misc & MISC_COMM_EXEC)
		processes_set_space(processes, pid, ADDRESS_SPACE_EMPTY);
	processes_set_name(processes, tid, cursor_text(cur, cursor_left(cur)));
}

/* A new process or a new thread. A thread has the process id of its parent. */
static void read_fork(struct processes *processes, unsigned misc, struct cursor *cur)
{
	uint32_t pid = cursor_u32(cur), parent = cursor_u32(cur);
	uint32_t tid = cursor_u32(cur), parent_tid = cursor_u32(cur);

	if (pid != parent)
		processes_set_space(processes, pid,
				    misc & MISC_FORK_EXEC ? ADDRESS_SPACE_EMPTY
							  : processes_get(processes, parent).space);
	processes_set_name(processes, tid, processes_get(processes, parent_tid).name);
}

void perf_read_sideband(struct perf *perf, struct perf_record *record)
{
	struct cursor *cur = &record->body;

	switch (record->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		perf_take_sample_id(perf, cur);
		read_mmap(perf, record);
		break;
	case RECORD_KSYMBOL:
		perf_take_sample_id(perf, cur);
		read_ksymbol(perf, cur);
		break;
	case RECORD_COMM:
		perf_take_sample_id(perf, cur);
		read_comm(&perf->chains.processes, record->misc, cur);
		break;
	case RECORD_FORK:
		read_fork(&perf->chains.processes, record->misc, cur);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		perf_read_deferred(perf, cur);
		break;
	case RECORD_LOST:
		perf->lost_records += perf_peek(cur, 8);
		break;
	case RECORD_LOST_SAMPLES:
		perf->lost_samples += record->misc & MISC_LOST_FILTERED ? 0 : cursor_u64(cur);
		break;
	default:
		break;
	}
}
