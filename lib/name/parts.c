#include "name/marks.h"
#include "name/syntax.h"

/* A walk along one level of a name, which steps over each word and pair of brackets. */
struct level_walk {
	const char *at, *end;
	const struct bracket *next, *no_more;
};

/* The pair that opens where @walk is, or null. */
static const struct bracket *pair_here(const struct level_walk *walk)
{
	return walk->next < walk->no_more && walk->next->open == walk->at ? walk->next : nullptr;
}

static void step(struct level_walk *walk)
{
	const struct bracket *pair = pair_here(walk);

	if (pair) {
		walk->at = pair->close;
		walk->next = bracket_after(pair);
	}
	bool in_word = is_word_byte(*walk->at++);

	while (in_word && walk->at < walk->end && is_word_byte(*walk->at))
		walk->at++;
}

static struct str rest_of(const struct level_walk *walk)
{
	return str_between(walk->at, walk->end);
}

/* Whether @pair is the first "(...)" of "void (*f(int))(char)", and so holds the function. */
static bool is_declarator(const struct bracket *pair, const char *end)
{
	if (*pair->open != '(' || pair->is_list || !pair->inner || strchr("*&", pair->close[-1]))
		return false;
	return pair->close + 1 < end ? pair->close[1] == '('
				     : strchr("*&", pair->open[1]) != nullptr;
}

/* Narrow @level to the level that holds the function, and return its parameter list or null. */
static const struct bracket *find_parameters(struct level_walk *level)
{
	const struct bracket *parameters = nullptr;

	for (struct level_walk walk = *level; walk.at < walk.end;) {
		const struct bracket *pair = pair_here(&walk);

		if (pair && is_declarator(pair, walk.end)) {
			walk = (struct level_walk){ pair->open + 1, pair->close, pair + 1,
						    walk.no_more };
			*level = walk;
			parameters = nullptr;
			continue;
		}
		if (pair && pair->is_list && *pair->open == '(')
			parameters = pair;
		else if (*walk.at == ':' || *walk.at == '.')
			parameters = nullptr; /* they were those of an enclosing function */
		step(&walk);
		if (!parameters)
			walk.at = walk.next < walk.no_more ? walk.next->open : walk.end;
	}
	return parameters;
}

/* Whether @text starts with what may follow the parameters of an enclosing function. */
static bool starts_with_qualifier(struct str text)
{
	static const char *const qualifiers[] = { "const::",   "const ", "volatile::",
						  "volatile ", "&::",	 "&&::" };

	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++) {
		if (str_starts(text, str_of(qualifiers[i])))
			return true;
	}
	return false;
}

/* A "::" ends an operator's name, unless it is that of a type, as in "operator std::string". */
static bool ends_operator(struct str component, struct str rest)
{
	return str_starts(rest, STR("::{")) ||
	       (str_starts(rest, STR("::")) && !str_starts(component, STR("operator ")));
}

static void start_scope(struct syntax *syntax, const char *start)
{
	syntax->components.n = 0;
	vec_add(&syntax->components, start);
}

/*
 * Find where the return type ends and divide the rest at each "::". Returns whether the name may
 * instead be divided by dots, as in Go and Java.
 */
static bool split_at_colons(struct syntax *syntax, struct level_walk walk, bool has_parameters)
{
	bool in_operator = false;
	bool dotted = true;
	struct str v8 = v8_prefix(rest_of(&walk));

	start_scope(syntax, walk.at);
	if (v8.len && v8.len < rest_of(&walk).len) {
		walk.at += v8.len;
		vec_add(&syntax->components, walk.at);
	}
	/* In a bounded name, "..." stands for the start of the scope. */
	if (walk.end - walk.at > 3 && str_starts(rest_of(&walk), STR("..."))) {
		walk.at += 3;
		vec_add(&syntax->components, walk.at);
	}
	for (; walk.at < walk.end; step(&walk)) {
		if (is_word_byte(*walk.at)) {
			dotted &= !in_operator;
			continue;
		}

		struct str component = str_between(*vec_last(&syntax->components), walk.at);
		struct str rest = rest_of(&walk);
		const struct bracket *pair = pair_here(&walk);

		if ((pair && pair->is_list && *pair->open == '(') || ends_operator(component, rest))
			in_operator = false;
		else if (str_eq(component, STR("operator")))
			in_operator = true;
		if (in_operator) {
			dotted &= *walk.at == '.';
		} else if (str_starts(rest, STR("::"))) {
			dotted = false;
			walk.at++;
			/* Rust's "f::<T>" is one component. */
			if (rest.len > 2 && !(walk.next < walk.no_more &&
					      walk.next->open == walk.at + 1 && walk.next->is_list))
				vec_add(&syntax->components, walk.at + 1);
		} else if (has_parameters && rest.len > 1 &&
			   (*walk.at == ' ' ? !starts_with_qualifier(str_from(rest, 1))
					    : !component.len && strchr("*&", *walk.at))) {
			start_scope(syntax, walk.at + 1);
			dotted = true;
		} else if (*walk.at == ' ' || *walk.at == ':') {
			dotted = false;
		}
	}
	return dotted;
}

/* Divide "github.com/a/b.(*T).Run" at each slash, and at each dot after the last slash. */
static void split_at_dots(struct syntax *syntax, struct level_walk walk)
{
	size_t directories = syntax->components.n;

	for (; walk.at + 1 < walk.end; step(&walk)) {
		if (walk.at <= *vec_last(&syntax->components) ||
		    (*walk.at != '.' && *walk.at != '/') || walk.at[-1] == '.' || walk.at[1] == '.')
			continue;
		if (*walk.at == '/')
			syntax->components.n = directories++;
		vec_add(&syntax->components, walk.at + 1);
	}
}

/* Where the template arguments that end @name start, or else its end. */
static const char *find_arguments(const struct brackets *brackets, struct str name)
{
	vec_each(pair, &brackets->pairs) {
		if (pair->close + 1 != str_end(name) || !pair->is_list || pair->open <= name.p)
			continue;

		struct str own = str_between(name.p, pair->open);

		if (own.len > 2 && str_ends(own, STR("::")))
			return pair->open - 2;
		return pair->open - (own.len > 1 && str_ends(own, STR(" ")));
	}
	return str_end(name);
}

struct syntax syntax_parse(struct str name)
{
	name = name.len ? name : STR("");

	struct str marks = name_marks(name), hash = hash_find(str_between(name.p, marks.p));
	struct syntax syntax = { .brackets = brackets_find(str_between(name.p, hash.p)) };
	struct level_walk level = { name.p, hash.p, syntax.brackets.pairs.v,
				    syntax.brackets.pairs.v + syntax.brackets.pairs.n };
	const struct bracket *parameters = find_parameters(&level);
	struct level_walk path = level;

	if (parameters)
		path.end = parameters->open;
	if (split_at_colons(&syntax, path, parameters))
		split_at_dots(&syntax, path);

	const char *scope = syntax.components.v[0], *own = *vec_last(&syntax.components);
	const char *arguments = find_arguments(&syntax.brackets, str_between(own, path.end));
	const char *qualifiers = parameters ? parameters->close + 1 : path.end;

	syntax.signature = str_between(scope, level.end);
	syntax.parts = (struct name_parts){
		.return_type = str_between(name.p, scope),
		.scope = str_between(scope, own),
		.own = str_between(own, arguments),
		.arguments = str_between(arguments, path.end),
		.parameters = str_between(path.end, qualifiers),
		.qualifiers = str_between(qualifiers, hash.p),
		.hash = hash,
		.marks = marks,
	};
	return syntax;
}

void syntax_free(struct syntax *syntax)
{
	vec_free(&syntax->brackets.pairs);
	vec_free(&syntax->components);
}

struct name_parts name_parse(struct str name)
{
	struct syntax syntax = syntax_parse(name);

	syntax_free(&syntax);
	return syntax.parts;
}
