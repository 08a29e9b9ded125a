/*
 * Deferred call chains. The kernel can put off walking a thread's user stack until the thread
 * returns to user mode. A sample then ends in a cookie, and a later record with the same cookie has
 * the user part.
 */
#include "format/perf/perf.h"

struct waiting_sample {
	struct chain_owner owner;
	uint64_t period, cookie;
	struct chain chain;
};

void perf_add_chain(struct perf *perf, struct chain_owner owner, uint64_t period)
{
	const uint64_t *words = perf->chain.words.v;
	size_t n = perf->chain.words.n;

	if (words[n - 2] != CHAIN_DEFERRED) {
		chains_add(&perf->chains, owner, &perf->chain, 1, period);
		return;
	}

	struct waiting_sample sample = { .owner = owner, .period = period, .cookie = words[n - 1] };

	for (size_t i = 0; i < n - 2; i++)
		vec_add(&sample.chain.words, words[i]);
	vec_add(&perf->waiting, sample);
}

void perf_read_deferred(struct perf *perf, struct cursor *cur)
{
	uint64_t cookie = cursor_u64(cur);
	struct perf_words words = perf_take_words(cur, cursor_u64(cur));
	struct chain user = {};

	if (pairs_add(&perf->cookies, cookie, 0) < perf->user_chains.n)
		return;
	for (size_t i = 0; i < words.n; i++) {
		if (perf_word(&words, i) < CHAIN_MARKER)
			vec_add(&user.words, perf_word(&words, i));
	}
	vec_add(&perf->user_chains, user);
}

/* @user is null if it never came, as when the thread ended in the kernel. */
static void complete(struct perf *perf, struct waiting_sample *sample, const struct chain *user)
{
	struct chain *chain = &sample->chain;
	/* A sample that was taken in user mode has the first of the addresses already. */
	bool in_user_mode = chain->words.v[0] == CHAIN_USER;

	vec_add(&chain->words, user ? CHAIN_USER : CHAIN_TRUNCATED);
	for (size_t i = in_user_mode; user && i < user->words.n; i++)
		vec_add(&chain->words, user->words.v[i]);
	chains_add(&perf->chains, sample->owner, chain, 1, sample->period);
	vec_free(&chain->words);
}

static void forget_user_chains(struct perf *perf)
{
	vec_each(user, &perf->user_chains)
		vec_free(&user->words);
	vec_free(&perf->user_chains);
	pairs_free(&perf->cookies);
}

void perf_match_deferred(struct perf *perf, bool last)
{
	/* Samples that never get their part pile up, so they are not looked at every time. */
	if (!last && perf->user_chains.n <= perf->unmatched)
		return;
	perf->unmatched = 0;
	vec_each(sample, &perf->waiting) {
		uint32_t id = pairs_find(&perf->cookies, sample->cookie, 0);

		if (id == NO_ID && !last)
			perf->waiting.v[perf->unmatched++] = *sample;
		else
			complete(perf, sample, id == NO_ID ? nullptr : &perf->user_chains.v[id]);
	}
	perf->waiting.n = perf->unmatched;
	forget_user_chains(perf);
}

void perf_free_deferred(struct perf *perf)
{
	vec_each(sample, &perf->waiting)
		vec_free(&sample->chain.words);
	vec_free(&perf->waiting);
	forget_user_chains(perf);
}
