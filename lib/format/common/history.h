/* What processes had mapped, and what threads were called, at any time in a recording. */
#ifndef PROF_FORMAT_COMMON_HISTORY_H
#define PROF_FORMAT_COMMON_HISTORY_H
#include "format/common/address_space.h"
#include "format/common/collector.h"

/* The process whose mappings are the kernel's. */
#define KERNEL_PID UINT32_MAX

enum change_kind {
	CHANGE_MAP,	   /* from start to end */
	CHANGE_MAP_OPEN,   /* from start, of unknown length */
	CHANGE_UNMAP_OPEN, /* from start to end */
	CHANGE_EXEC,	   /* the process loses its mappings */
	CHANGE_FORK,	   /* the process takes those of the process `parent` */
	CHANGE_NAME,	   /* of the thread */
	CHANGE_CLONE,	   /* the thread takes the name of the thread `parent` */
};

struct change {
	uint64_t time;
	enum change_kind kind;
	uint32_t id; /* of the process or the thread */
	uint32_t parent;
	uint64_t start, end;
	struct module_mapping mapping;
	struct str name;
};

/* The times from `first` to `last`, both included. */
struct interval {
	uint64_t first, last;
};

static inline bool interval_holds(struct interval interval, uint64_t time)
{
	return interval.first <= time && time <= interval.last;
}

struct task_state {
	struct task task;
	uint32_t user, kernel;	/* spaces */
	struct interval lasted; /* for which none of this changed */
};

struct history {
	const struct change *changes;
	bool with_names;
	struct address_spaces spaces;
	struct pairs subjects;
	VEC(struct versions) versions; /* by subject */
	struct task_state state;       /* the last that was asked for */
};

/* The @n @changes may be in any order, and must outlive @history. */
void history_init(struct history *history, const struct change *changes, size_t n, bool with_names);
void history_free(struct history *history);

/* The result lasts until the next call. Its task has names only if the history is `with_names`. */
const struct task_state *history_state(struct history *history, uint32_t pid, uint32_t tid,
				       uint64_t time);

/* What @space has at @address, or NULL. */
const struct module_mapping *history_mapping(const struct history *history, uint32_t space,
					     uint64_t address);

#endif
