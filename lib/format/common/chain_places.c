#include "format/common/chain_places.h"

#include "format/common/address_space.h"

/* The key has the low bits of the context, which tell all markers apart. */
static uint32_t number_place(struct chain_places *places, struct chain_place place)
{
	return pairs_add(&places->distinct,
			 (place.context << 1 | place.is_caller) << 32 | place.space, place.address);
}

struct chain_place chain_places_get(const struct chain_places *places, uint32_t number)
{
	struct pair key = places->distinct.keys.v[number];

	return (struct chain_place){ .context = (CHAIN_MARKER - 1) | key.a >> 33,
				     .address = key.b,
				     .space = (uint32_t)key.a,
				     .is_caller = key.a >> 32 & 1 };
}

static uint32_t space_of(struct chain_owner owner, uint64_t context)
{
	return context == CHAIN_USER	 ? owner.user
	       : context == CHAIN_KERNEL ? owner.kernel
					 : ADDRESS_SPACE_EMPTY;
}

void chain_places_add(struct chain_places *places, struct chain_owner owner, const uint64_t *words,
		      size_t n)
{
	struct chain_place place = { .context = CHAIN_USER, .space = owner.user };
	bool interrupted = false;

	for (const uint64_t *word = words; word < words + n; word++) {
		if (*word == CHAIN_TRUNCATED) {
			place = (struct chain_place){ .context = CHAIN_TRUNCATED };
			vec_add(&places->numbers, number_place(places, place));
			break;
		}
		if (*word > CHAIN_MARKER) {
			interrupted |= place.is_caller && place.context != *word;
			place.context = *word;
			place.space = space_of(owner, *word);
			continue;
		}
		/*
		 * The first user address under the kernel is the instruction that was interrupted,
		 * and may be the first of its function. The stream has return addresses for all
		 * callers, which are looked up one byte back, so this one gains a byte.
		 */
		place.address = *word + interrupted;
		vec_add(&places->numbers, number_place(places, place));
		place.is_caller = true;
		interrupted = false;
	}
	vec_add(&places->numbers, NO_ID);
}

size_t chain_places_size(const struct chain_places *places)
{
	return places->numbers.n * sizeof(uint32_t) + places->distinct.keys.n * sizeof(struct pair);
}

void chain_places_free(struct chain_places *places)
{
	pairs_free(&places->distinct);
	vec_free(&places->numbers);
}
