#include "format/common/history.h"

#include "base/sort.h"

#define ALWAYS ((struct interval){ 0, UINT64_MAX })
#define NEVER ((struct interval){ UINT64_MAX, 0 })

enum subject {
	SUBJECT_SPACE,
	SUBJECT_NAME,
};

/* The space of a process, or one more than the change that named a thread, from some time on. */
struct version {
	uint64_t time;
	uint32_t value;
};

struct versions {
	VEC(struct version) list;
};

/* The value that @id had at @time, or 0. Narrows @lasted to the times at which it was the same. */
static uint32_t value_at(const struct history *history, enum subject subject, uint32_t id,
			 uint64_t time, struct interval *lasted)
{
	uint32_t found = pairs_find(&history->subjects, subject, id);

	if (found == NO_ID)
		return 0;

	const struct versions *versions = &history->versions.v[found];
	size_t n = vec_count_up_to(&versions->list, time);

	if (n < versions->list.n)
		lasted->last = MIN(lasted->last, versions->list.v[n].time - 1);
	if (!n)
		return 0;
	lasted->first = MAX(lasted->first, versions->list.v[n - 1].time);
	return versions->list.v[n - 1].value;
}

static void apply(struct history *history, uint32_t index)
{
	const struct change *change = &history->changes[index];
	enum subject subject = change->kind >= CHANGE_NAME ? SUBJECT_NAME : SUBJECT_SPACE;
	bool inherits = change->kind == CHANGE_FORK || change->kind == CHANGE_CLONE;
	uint32_t value = value_at(history, subject, inherits ? change->parent : change->id,
				  change->time, &ALWAYS);

	if (change->kind == CHANGE_MAP)
		value = address_space_map(&history->spaces, value, change->start, change->end,
					  index);
	else if (change->kind == CHANGE_MAP_OPEN)
		value = address_space_map_open(&history->spaces, value, change->start, index);
	else if (change->kind == CHANGE_UNMAP_OPEN)
		value = address_space_unmap_open(&history->spaces, value, change->start,
						 change->end);
	else if (change->kind == CHANGE_EXEC)
		value = ADDRESS_SPACE_EMPTY;
	else if (change->kind == CHANGE_NAME)
		value = index + 1;

	uint32_t id = pairs_add(&history->subjects, subject, change->id);

	vec_extend(&history->versions, id + 1);
	vec_add(&history->versions.v[id].list, (struct version){ change->time, value });
}

void history_init(struct history *history, const struct change *changes, size_t n, bool with_names)
{
	struct keyed *order = mem_zero(n, sizeof(*order));

	*history = (struct history){ .changes = changes,
				     .with_names = with_names,
				     .state.lasted = NEVER };
	for (size_t i = 0; i < n; i++)
		order[i] = (struct keyed){ changes[i].time, i };
	sort_keyed(order, n);
	for (size_t i = 0; i < n; i++)
		apply(history, (uint32_t)order[i].item);
	free(order);
}

void history_free(struct history *history)
{
	vec_each(versions, &history->versions)
		vec_free(&versions->list);
	vec_free(&history->versions);
	pairs_free(&history->subjects);
	address_spaces_free(&history->spaces);
}

static struct str name_at(const struct history *history, uint32_t id, uint64_t time,
			  struct interval *lasted)
{
	uint32_t change = value_at(history, SUBJECT_NAME, id, time, lasted);

	return change ? history->changes[change - 1].name : STR("");
}

const struct task_state *history_state(struct history *history, uint32_t pid, uint32_t tid,
				       uint64_t time)
{
	struct task_state *state = &history->state;
	struct task *task = &state->task;

	if (task->pid == pid && task->tid == tid && interval_holds(state->lasted, time))
		return state;
	*state = (struct task_state){ .task = { .pid = pid, .tid = tid }, .lasted = ALWAYS };
	state->kernel = value_at(history, SUBJECT_SPACE, KERNEL_PID, time, &state->lasted);
	if (pid != KERNEL_PID)
		state->user = value_at(history, SUBJECT_SPACE, pid, time, &state->lasted);
	if (history->with_names) {
		task->process = name_at(history, pid, time, &state->lasted);
		task->thread = name_at(history, tid, time, &state->lasted);
		task->thread = task->thread.len ? task->thread : task->process;
	}
	return state;
}

const struct module_mapping *history_mapping(const struct history *history, uint32_t space,
					     uint64_t address)
{
	uint32_t change = address_space_find(&history->spaces, space, address);

	return change == NO_ID ? NULL : &history->changes[change].mapping;
}
