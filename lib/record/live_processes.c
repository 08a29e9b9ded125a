#include "record/live_processes.h"

#include <stdio.h>

#include "base/file.h"

/* Mappings are read again after this long, in case one was replaced behind the sampler's back. */
#define LONGEST_TRUST NANOSECONDS
/* After a failed search for a caller's address, wait this many times its cost before the next. */
#define SEARCH_BACKOFF 100
#define SWEEP_INTERVAL (10ULL * NANOSECONDS)
#define DELETED STR(" (deleted)")

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec;
}

/* "START-END MODE OFFSET DEVICE INODE PATH". Returns whether the memory is executable. */
static bool parse_line(struct str text, struct maps_line *line)
{
	struct str range = str_word(&text), mode = str_word(&text), offset = str_word(&text);
	struct str device = str_word(&text), inode = str_word(&text);

	*line = (struct maps_line){ .file_id = str_between(device.p, inode.p + inode.len) };
	line->path = str_trim(text);
	line->deleted = str_ends(line->path, DELETED);
	line->path.len -= line->deleted ? DELETED.len : 0;
	return parse_hex(str_cut(&range, '-'), &line->start) && parse_hex(range, &line->end) &&
	       parse_hex(offset, &line->offset) && parse_decimal(inode, &line->inode) &&
	       mode.len > 2 && mode.p[2] == 'x';
}

/*
 * Whether @maps is of the address space that was sampled. It is not if the process has made a raw
 * exec, or counts its id in another namespace.
 */
static bool has_session(const struct live_process *process, struct str maps)
{
	struct maps_line line;

	while (maps.len) {
		parse_line(str_cut(&maps, '\n'), &line);
		if (line.start == process->session_address)
			return str_ends(line.path, str_of(process->owner->session_name));
	}
	return false;
}

/* Read the mappings through the thread @tid. If that fails, the old ones stay. */
static bool read_through(struct live_process *process, uint32_t tid, bool trust_inodes)
{
	char *path = mem_printf("/proc/%u/maps", tid), *text = nullptr;
	FILE *file = fopen(path, "re");
	size_t room = 0;
	ssize_t length = file ? getdelim(&text, &room, '\0', file) : -1;
	struct str maps = { text, (size_t)MAX(length, 0) };
	bool found = has_session(process, maps);
	struct maps_line line;

	if (found)
		process->ranges.n = 0;
	while (found && maps.len) {
		if (parse_line(str_cut(&maps, '\n'), &line) &&
		    !str_eq(line.path, STR("[vsyscall]")))
			vec_add(&process->ranges,
				(struct mapped_code){ line.start, line.end, line.offset,
						      mapped_files_find(process->owner->files,
									&line, process->pid, tid,
									trust_inodes) });
	}
	if (file)
		fclose(file);
	free(text);
	free(path);
	return found;
}

static void read_name(struct live_process *process)
{
	char *path = mem_printf("/proc/%u/comm", process->pid), text[sizeof(process->name)];
	struct str name = file_head(path, text, sizeof(text));

	if (name.len)
		snprintf(process->name, sizeof(process->name), "%.*s", (int)name.len - 1, name.p);
	free(path);
}

/* Either the main thread or the sampled one may have ended. */
static void read_mappings(struct live_process *process, bool trust_inodes)
{
	if (read_through(process, process->pid, trust_inodes) ||
	    read_through(process, process->tid, trust_inodes))
		read_name(process);
	process->map.id = ++process->owner->last_map_id;
	process->read_at = now();
}

const struct mapped_code *live_process_code_at(const struct live_process *process, uint64_t address)
{
	size_t n = vec_count_up_to(&process->ranges, address);

	return n && address < process->ranges.v[n - 1].end ? &process->ranges.v[n - 1] : nullptr;
}

/* A caller at an unknown address is in a library that was just loaded, or is no caller at all. */
static const struct mapped_code *search_for(struct live_process *process, uint64_t address)
{
	uint64_t start = now();

	if (start < process->next_search) {
		process->search_put_off = true;
		return nullptr;
	}
	read_mappings(process, true);

	const struct mapped_code *range = live_process_code_at(process, address);

	if (!range)
		process->next_search = start + SEARCH_BACKOFF * (process->read_at - start);
	return range;
}

static bool locate(const struct code_map *map, uint64_t address, struct code_location *location)
{
	struct live_process *process = container_of(map, struct live_process, map);
	const struct mapped_code *range = live_process_code_at(process, address);

	if (!range && !(range = search_for(process, address)))
		return false;
	*location = (struct code_location){ range->module.in_unwinder,
					    address - range->start + range->offset };
	return true;
}

static void process_free(struct live_process *process)
{
	vec_free(&process->ranges);
	free(process);
}

/* Forget the processes that have ended. */
static void sweep(struct live_processes *processes, uint64_t time)
{
	size_t kept = 0;

	vec_each(process, &processes->list) {
		if (time - (*process)->seen_at < SWEEP_INTERVAL || !kill((pid_t)(*process)->pid, 0))
			processes->list.v[kept++] = *process;
		else
			process_free(*process);
	}
	processes->list.n = kept;
	processes->swept_at = time;
}

static struct live_process *find_or_add(struct live_processes *processes, uint32_t pid)
{
	/* The newest are the likeliest. */
	for (size_t i = processes->list.n; i--;) {
		if (processes->list.v[i]->pid == pid)
			return processes->list.v[i];
	}

	struct live_process *process = mem_zero(1, sizeof(*process));

	*process = (struct live_process){ .map.locate = locate, .pid = pid, .owner = processes };
	vec_add(&processes->list, process);
	return process;
}

struct live_process *live_processes_find(struct live_processes *processes,
					 const struct raw_sample *sample)
{
	uint64_t time = now();

	if (time - processes->swept_at > SWEEP_INTERVAL)
		sweep(processes, time);

	struct live_process *process = find_or_add(processes, sample->pid);

	process->tid = sample->tid;
	process->seen_at = time;
	if (sample->address_space > process->address_space) {
		process->address_space = sample->address_space;
		process->session_address = sample->session_address;
		process->ranges.n = 0;
		read_mappings(process, false);
	} else if (time - process->read_at > LONGEST_TRUST ||
		   !live_process_code_at(process, sample->pc)) {
		read_mappings(process, true);
	} else if (process->search_put_off) {
		/* The unwinder must not remember that an address was unknown. */
		process->map.id = ++processes->last_map_id;
	}
	process->search_put_off = false;
	return process;
}

void live_processes_free(struct live_processes *processes)
{
	vec_each(process, &processes->list)
		process_free(*process);
	vec_free(&processes->list);
}
