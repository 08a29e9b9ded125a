#include "name/brackets.h"

#include "base/simd.h"
#include "base/table.h"
#include "name/marks.h"

struct scanner {
	struct str text;
	struct brackets found; /* while a pair is open, its `inner` is the number of its parent */
	uint32_t innermost;    /* the number of the last pair that is open, or NO_ID */
	uint32_t depth;	       /* how many lists are open */
	size_t closed;	       /* how many pairs have closed */
	size_t resume;	       /* the brackets before this offset are part of an operator */
};

static bool ends_with_operator(struct str text)
{
	size_t len = strlen("operator");

	return str_ends(text, STR("operator")) &&
	       (text.len == len || !is_word_byte(text.p[text.len - len - 1]));
}

/* Whether @text ends with an operator such as "operator<<" or "operator< ". */
static bool ends_with_symbol(struct str text)
{
	for (size_t i = 0; i < strlen("<<= ") && text.len; i++) {
		if (!strchr("<>=,() ", text.p[--text.len]))
			return false;
		if (ends_with_operator(text))
			return true;
	}
	return false;
}

/* The length of the operator's symbol that starts @rest, if it would upset the pairing. */
static size_t symbol_length(struct str rest)
{
	static const char *const symbols[] = { "<=>", "<<", ">>", "<", ">", "()" };

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		if (str_starts(rest, str_of(symbols[i])))
			return strlen(symbols[i]);
	}
	return 0;
}

static char last_byte(struct str text)
{
	return (char)(text.len ? text.p[text.len - 1] : ' ');
}

/* The demanglers write the expressions in a type as "(a)<(b)", "(a)<<(b)" or "a < b". */
static bool is_less_than(struct str before, struct str after)
{
	if (str_starts(after, STR("=")) || str_starts(after, STR(" ")))
		return true;
	return (last_byte(before) == ')' || str_ends(before, STR(")<"))) &&
	       !ends_with_symbol(before);
}

/* Whether a ">" after @before ends an arrow. Rust's default mangling turns "->" into ".>". */
static bool is_arrow(struct str before)
{
	return last_byte(before) == '-' || str_ends(before, STR(" ."));
}

static bool opens_list(struct str before, char bracket, struct str after)
{
	char previous = last_byte(before);

	switch (bracket) {
	case '<':
		/* Rust has "f::<T>", but also "slice::<impl [T]>::sort". Java has "::<init>". */
		if (previous == ':')
			return !str_starts(after, STR("impl ")) &&
			       !str_starts(after, STR("init>")) &&
			       !str_starts(after, STR("clinit>"));
		return is_word_byte(previous) || !strchr(" .<([", previous) ||
		       ends_with_symbol(before);
	case '(':
		return (!strchr(" .:<([", previous) ||
			(previous == '<' && ends_with_symbol(before))) &&
		       !str_starts(after, STR("*"));
	case '[':
		/* Go's type arguments. */
		return is_word_byte(previous) && !str_starts(after, STR("]")) &&
		       !str_starts(after, STR("abi:"));
	default:
		return false;
	}
}

static void open_pair(struct scanner *scanner, const char *at, bool is_list)
{
	scanner->depth += is_list;
	vec_add(&scanner->found.pairs, (struct bracket){ .open = at,
							 .inner = scanner->innermost,
							 .depth = scanner->depth,
							 .is_list = is_list });
	scanner->innermost = (uint32_t)scanner->found.pairs.n - 1;
}

static void close_pair(struct scanner *scanner, const char *at, char opener)
{
	while (scanner->innermost != NO_ID) {
		struct bracket *pair = &scanner->found.pairs.v[scanner->innermost];

		if (*pair->open != opener && *pair->open != '<')
			return;
		scanner->innermost = pair->inner;
		scanner->depth -= pair->is_list;
		if (*pair->open == opener) {
			pair->close = at;
			pair->inner = (uint32_t)(vec_last(&scanner->found.pairs) - pair);
			scanner->closed++;
			return;
		}
		/* This "<" was a comparison, as in "(a<b)". It stays unclosed. */
	}
}

static void scan_bracket(struct scanner *scanner, size_t offset)
{
	const char *at = scanner->text.p + offset;
	struct str before = { scanner->text.p, offset },
		   after = str_from(scanner->text, offset + 1);

	if (ends_with_operator(before))
		scanner->resume = offset + symbol_length(str_from(scanner->text, offset));
	if (offset < scanner->resume)
		return;
	switch (*at) {
	case '>':
		if (!is_arrow(before) && !str_starts(after, STR("=")))
			close_pair(scanner, at, '<');
		break;
	case ')':
		close_pair(scanner, at, '(');
		break;
	case ']':
		close_pair(scanner, at, '[');
		break;
	case '}':
		close_pair(scanner, at, '{');
		break;
	default:
		if (*at != '<' || !is_less_than(before, after))
			open_pair(scanner, at, opens_list(before, *at, after));
	}
}

/* One bit for each bracket among the first SIMD_BLOCK bytes of @text. */
static uint64_t bracket_bits(struct str text)
{
	char last[SIMD_BLOCK];
	const char *block = text.len < SIMD_BLOCK
				    ? memcpy(memset(last, 0, SIMD_BLOCK), text.p, text.len)
				    : text.p;
	uint64_t bits = 0;

	for (size_t at = 0; at < SIMD_BLOCK; at += sizeof(bytes16)) {
		bytes16 bytes = simd_load(block + at);

		bits |= (uint64_t)simd_bits((bytes16)(((bytes | 1) == ')') | ((bytes | 2) == '>') |
						      ((bytes | 0x20) == '{') |
						      ((bytes | 0x20) == '}')))
			<< at;
	}
	return bits;
}

/* Count the lists around each pair again, as some that were open then are no lists after all. */
static void set_depths(struct brackets *brackets)
{
	uint32_t depth = 0,
		 *closing_before = mem_zero(brackets->pairs.n + 1, sizeof(*closing_before));

	for (size_t i = 0; i < brackets->pairs.n; i++) {
		struct bracket *pair = &brackets->pairs.v[i];

		depth += pair->is_list - closing_before[i];
		pair->depth = depth;
		closing_before[i + 1 + pair->inner] += pair->is_list;
	}
	free(closing_before);
}

static void drop_unclosed(struct brackets *brackets)
{
	struct bracket *pairs = brackets->pairs.v;
	size_t n = brackets->pairs.n;
	uint32_t *kept_before = mem_zero(n + 1, sizeof(*kept_before));

	for (size_t i = 0; i < n; i++)
		kept_before[i + 1] = kept_before[i] + (pairs[i].close != nullptr);
	for (size_t i = 0; i < n; i++) {
		if (!pairs[i].close)
			continue;
		pairs[i].inner = kept_before[i + 1 + pairs[i].inner] - kept_before[i + 1];
		pairs[kept_before[i]] = pairs[i];
	}
	brackets->pairs.n = kept_before[n];
	free(kept_before);
	set_depths(brackets);
}

struct brackets brackets_find(struct str text)
{
	struct scanner scanner = { .text = text, .innermost = NO_ID };

	vec_reserve(&scanner.found.pairs, text.len / 32 + 8);
	for (size_t block = 0; block < text.len; block += SIMD_BLOCK) {
		for (uint64_t bits = bracket_bits(str_from(text, block)); bits; bits &= bits - 1)
			scan_bracket(&scanner, block + (size_t)__builtin_ctzll(bits));
	}
	if (scanner.closed < scanner.found.pairs.n)
		drop_unclosed(&scanner.found);
	return scanner.found;
}
