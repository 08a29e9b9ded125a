#include "report/annotate/flow.h"

#include <elf.h>

/* Where an instruction leads, apart from a jump within the function. */
enum exit_kind {
	GOES_ON,
	MAY_LEAVE, /* a conditional tail call */
	STOPS,	   /* a return or an unconditional jump */
};

struct run_count {
	count_t count;
	bool known;
};

/* An edge that does not exist is known to have no runs. */
struct flow_edge {
	struct run_count runs;
	uint32_t to;	  /* NO_ID if it leaves the function */
	uint32_t next_in; /* the next edge to the same block, or NO_ID */
};

enum {
	FALLS,
	JUMPS,
	EDGES_OUT, /* block b has the edges numbered b * EDGES_OUT + FALLS and + JUMPS */
};

struct basic_block {
	uint64_t address;
	size_t first, end; /* its ranges */
	struct run_count runs;
	uint32_t first_in; /* an edge, or NO_ID */
	uint32_t edges_in, unknown_in;
	count_t sum_in; /* of the edges that are known */
};

struct flow {
	struct body *body;
	bool knows_machine; /* its returns and unconditional jumps are recognized */
	bool has_indirect;  /* a jump through a table may lead to any block */
	VEC(struct basic_block) blocks;
	VEC(struct flow_edge) edges;
	VEC(uint32_t) pending; /* blocks to balance again, as an edge has become known */
};

static bool is_one_of(struct str word, const char *list)
{
	for (struct str rest = str_of(list); rest.len;) {
		if (str_eq(word, str_word(&rest)))
			return true;
	}
	return false;
}

static struct str mnemonic_of(const struct body_range *range)
{
	struct str rest = range->text, word;

	do
		word = str_word(&rest);
	while (is_one_of(word, "bnd notrack repz data16 cs"));
	return word;
}

/* These are the mnemonics of x86 and AArch64. */
static enum exit_kind exit_of(const struct flow *flow, const struct body_range *range)
{
	struct str mnemonic = mnemonic_of(range);

	if (!flow->knows_machine)
		return GOES_ON;
	if (is_one_of(mnemonic, "jmp jmpq ret retq ud2 hlt b br retaa retab brk"))
		return STOPS;
	if (!range->jumps && (str_starts(mnemonic, STR("j")) || str_starts(mnemonic, STR("b."))))
		return MAY_LEAVE;
	return GOES_ON;
}

static bool is_indirect_jump(const struct body_range *range)
{
	struct str mnemonic = mnemonic_of(range);

	return str_eq(mnemonic, STR("br")) ||
	       (str_starts(mnemonic, STR("jmp")) && memchr(range->text.p, '*', range->text.len));
}

/* Whether @range calls a function or writes memory, as far as its text shows. */
static bool has_effect(const struct body_range *range)
{
	struct str mnemonic = mnemonic_of(range), rest = range->text;
	struct str code = str_trim(str_cut(&rest, '#'));

	if (range->names_hook || range->jumps)
		return false;
	if (str_starts(mnemonic, STR("call")) || str_starts(mnemonic, STR("st")) ||
	    is_one_of(mnemonic, "jmp bl blr b"))
		return true;
	/* x86 writes to its last operand. What is addressed by the stack pointer is a local. */
	return str_ends(code, STR(")")) && !str_ends(code, STR("sp)")) &&
	       !str_starts(mnemonic, STR("cmp")) && !str_starts(mnemonic, STR("test")) &&
	       !str_starts(mnemonic, STR("nop"));
}

/* A jump to the hook is not counted, as the hook cannot tell where it came from. */
static bool calls_hook(const struct flow *flow, const struct body_range *range)
{
	return range->names_hook && exit_of(flow, range) == GOES_ON;
}

static void find_blocks(struct flow *flow)
{
	const struct body_range *ranges = flow->body->ranges.v;
	struct pairs targets = {};
	bool ended = true, has_hook = false;

	vec_each(range, &flow->body->ranges) {
		if (range->jumps)
			pairs_add(&targets, range->target, 0);
		flow->has_indirect |= is_indirect_jump(range);
	}
	for (size_t i = 0; i < flow->body->ranges.n; i++) {
		const struct body_range *range = &ranges[i];
		bool hook = calls_hook(flow, range);

		if (ended || range[-1].end != range->address || (hook && has_hook) ||
		    pairs_find(&targets, range->address, 0) != NO_ID) {
			vec_add(&flow->blocks, (struct basic_block){ .address = range->address,
								     .first = i,
								     .first_in = NO_ID });
			has_hook = false;
		}
		vec_last(&flow->blocks)->end = i + 1;
		has_hook |= hook;
		ended = range->jumps || exit_of(flow, range) != GOES_ON;
	}
	pairs_free(&targets);
}

/* The block that starts at @address, or NO_ID. */
static uint32_t block_at(const struct flow *flow, uint64_t address)
{
	size_t n = vec_count_up_to(&flow->blocks, address);

	return n && flow->blocks.v[n - 1].address == address ? (uint32_t)n - 1 : NO_ID;
}

static void add_edge(struct flow *flow, bool exists, uint32_t to)
{
	struct flow_edge edge = { .runs.known = !exists, .to = exists ? to : NO_ID };

	if (edge.to != NO_ID) {
		struct basic_block *block = &flow->blocks.v[to];

		edge.next_in = block->first_in;
		block->first_in = (uint32_t)flow->edges.n;
		block->edges_in++;
		block->unknown_in++;
	}
	vec_add(&flow->edges, edge);
}

static void find_edges(struct flow *flow)
{
	vec_each(block, &flow->blocks) {
		const struct body_range *last = &flow->body->ranges.v[block->end - 1];
		enum exit_kind kind = exit_of(flow, last);

		add_edge(flow, kind != STOPS, block_at(flow, last->end));
		add_edge(flow, kind != GOES_ON || last->jumps,
			 last->jumps ? block_at(flow, last->target) : NO_ID);
	}
	/* The function's callers are one more way in. */
	add_edge(flow, true, block_at(flow, flow->body->symbol->address));
}

/*
 * The hook counts a block at the address that it returns to, which on some machines lies after a
 * delay slot. A block that has no record there never ran.
 */
static void take_count(struct flow *flow, struct basic_block *block, struct body_range *call)
{
	struct body *body = flow->body;
	struct body_range *next = call + 1, *end = body->ranges.v + body->ranges.n;

	if (next == end || next->address != call->end)
		return;
	if (!flow->knows_machine && next + 1 < end && next->metrics.run_kind != RUNS_COUNTED &&
	    next[1].metrics.run_kind == RUNS_COUNTED && !next->names_hook)
		next++;
	if (next->metrics.run_kind != RUNS_COUNTED) {
		next->metrics.run_kind = RUNS_COUNTED;
		vec_add(&body->blocks, *next);
	}
	block->runs = (struct run_count){ next->metrics.runs, true };
}

/* Nothing leads to the padding that aligns a block. */
static bool is_unreachable(const struct flow *flow, const struct basic_block *block)
{
	return flow->knows_machine && !block->edges_in &&
	       (!flow->has_indirect ||
		is_one_of(mnemonic_of(&flow->body->ranges.v[block->first]), "nop nopl nopw xchg"));
}

static void take_counts(struct flow *flow)
{
	vec_each(block, &flow->blocks) {
		block->runs.known = is_unreachable(flow, block);
		for (size_t i = block->first; i < block->end; i++) {
			if (calls_hook(flow, &flow->body->ranges.v[i]))
				take_count(flow, block, &flow->body->ranges.v[i]);
		}
	}
}

static void settle_edge(struct flow *flow, uint32_t id, count_t count)
{
	struct flow_edge *edge = &flow->edges.v[id];

	if (edge->runs.known)
		return;
	edge->runs = (struct run_count){ count, true };
	if (id / EDGES_OUT < flow->blocks.n)
		vec_add(&flow->pending, id / EDGES_OUT);
	if (edge->to != NO_ID) {
		flow->blocks.v[edge->to].sum_in += count;
		flow->blocks.v[edge->to].unknown_in--;
		vec_add(&flow->pending, edge->to);
	}
}

/*
 * The runs of a block equal the sum of its edges in, and that of its edges out. Solve for what is
 * unknown. A call that never returns can make a sum too great, and such a sum is not used.
 */
static void balance_block(struct flow *flow, uint32_t id)
{
	struct basic_block *block = &flow->blocks.v[id];
	uint32_t out = id * EDGES_OUT;
	struct run_count falls = flow->edges.v[out + FALLS].runs,
			 jumps = flow->edges.v[out + JUMPS].runs;
	count_t sum_out = falls.count + jumps.count;

	if (!block->runs.known && falls.known && jumps.known)
		block->runs = (struct run_count){ sum_out, true };
	if (!block->runs.known && !block->unknown_in && (block->sum_in || !flow->has_indirect))
		block->runs = (struct run_count){ block->sum_in, true };
	if (!block->runs.known)
		return;

	count_t count = block->runs.count;

	if (count == sum_out || (count > sum_out && falls.known != jumps.known)) {
		settle_edge(flow, out + FALLS, count - sum_out);
		settle_edge(flow, out + JUMPS, count - sum_out);
	}

	bool one_left = block->unknown_in == 1 && (block->edges_in == 1 || !flow->has_indirect);

	if (block->unknown_in && (count == block->sum_in || (count > block->sum_in && one_left))) {
		count_t rest = count - block->sum_in;

		for (uint32_t in = block->first_in; in != NO_ID; in = flow->edges.v[in].next_in)
			settle_edge(flow, in, rest);
	}
}

void body_infer_runs(struct body *body)
{
	unsigned machine = body->module->binary->machine;
	struct flow flow = { .body = body,
			     .knows_machine = machine == EM_X86_64 || machine == EM_386 ||
					      machine == EM_AARCH64 };

	find_blocks(&flow);
	find_edges(&flow);
	take_counts(&flow);
	for (uint32_t id = 0; flow.knows_machine && id < flow.blocks.n; id++)
		vec_add(&flow.pending, id);
	while (flow.pending.n)
		balance_block(&flow, flow.pending.v[--flow.pending.n]);
	vec_each(block, &flow.blocks) {
		struct metrics inferred = { .runs = block->runs.count, .run_kind = RUNS_INFERRED };

		for (size_t i = block->first; block->runs.known && i < block->end; i++)
			metrics_add(&body->ranges.v[i].metrics, &inferred);
	}
	vec_free(&flow.blocks);
	vec_free(&flow.edges);
	vec_free(&flow.pending);
}

void body_doubt_optimized(struct body *body)
{
	struct {
		bool has_effect;
		bool may_have_run; /* one of its calls, stores or branches may have run */
	} *lines = mem_zero(body->locations.n, sizeof(*lines));

	vec_each(range, &body->ranges) {
		bool effect = has_effect(range);
		bool tests = range->jumps && !is_one_of(mnemonic_of(range), "jmp jmpq b");

		lines[range->location].has_effect |= effect;
		if (effect || tests)
			lines[range->location].may_have_run |=
				range->metrics.runs || !range->metrics.run_kind;
	}
	for (size_t i = 0; i < body->locations.n; i++) {
		struct location *location = &body->locations.v[i];
		struct metrics *metrics = &location->metrics;
		bool was_hoisted = lines[i].has_effect && !lines[i].may_have_run && metrics->runs;

		location->is_doubtful = was_hoisted || (!lines[i].has_effect && !metrics->runs);
		if (was_hoisted) {
			metrics->runs = 0;
			metrics->run_kind = RUNS_UNKNOWN;
		}
	}
	free(lines);
}
