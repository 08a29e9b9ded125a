/*
 * The parts of names, their shorter forms and the patterns that match them.
 *
 * The last test reads every function of libstdc++, or of the libraries that NAME_LIBRARIES lists.
 */
#include <stdio.h>

#include "binary/demangle.h"
#include "name/fold.h"
#include "name/parts.h"
#include "name/pattern.h"
#include "name/shorten.h"
#include "support.h"

/* It defines ARRAY_SIZE too. */
#undef ARRAY_SIZE
#include <libiberty/demangle.h>

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
#define TEN_INTS "int, int, int, int, int, int, int, int, int, int, "

typedef struct str (*name_change)(struct str name, struct output *scratch);

static void check_change(name_change change, const char *name, const char *expected)
{
	struct output scratch = {};

	assert_str_equal(change(str_of(name), &scratch), expected);
	output_free(&scratch);
}

static bool matches(const char *text, struct pattern_target target)
{
	struct pattern pattern = pattern_parse(text);

	return pattern_matches(&pattern, &target);
}

static bool matches_function(const char *text, const char *name)
{
	return matches(text, (struct pattern_target){ .function = str_of(name) });
}

static void names_divide_into_their_parts(void **)
{
	/* Return type | scope | own name | arguments | parameters | qualifiers | marks. */
	static const char *const cases[] = {
		"||main||||",
		"||f||||.part.0.isra.12 [a.c]",
		"||memcpy||||@plt",
		"||[unknown]||||",
		"int |ns::Tree<int>::|find|<char>|(char)| const| [clone .isra.0]",
		"bool ||operator<| <int>|(a<int>, b)||",
		"|p<t>::|operator->||()| const|",
		"|A::|operator std::vector|<int>|()| const|",
		"|A::operator()::{lambda#1}::|operator/||||",
		"||operator new[]||(unsigned long)||",
		"|(anonymous namespace)::|f[abi:cxx11]||()||",
		"auto |A::f(int) const::{lambda(auto:1)#1}::|operator()|<int>|(int)| const|",
		"decltype (({parm#1}.f)()) ||call|<A>|(A)||",
		"std::enable_if<(3)<(4), void>::type ||f|<3>|()||",
		"void (*|n::|handler|<int>|(int)|)(char)|",
		"|<alloc::vec::Vec<T> as core::ops::Drop>::|drop|||| [h0123456789abcdef]",
		"|core::slice::<impl [T]>::|sort||||::h0123456789abcdef",
		"|core::ptr::|drop_in_place|::<fn(u8) -> u8>|||",
		"|github.com/a/b.(*T[go.shape.int]).|Run||||",
		"|slices.|Sort|[go.shape.int]|||",
		"byte[] |java.util.Map$Node.|get||(java.lang.Object, int[])||",
		"|java/lang/Object.|clone||||_[j]",
		"|java.lang.String.|<init>||||",
		"|solver::|jacobi||||._omp_fn.0",
		"||render|||| (views.py:12)",
		"|JS:*|fib|||| /my app/n.js:1:13",
		"|LazyCompile:~Module.|load|||| node:internal/loader:12",
		"|Function::|call||()||",
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct output name = {};

		for (struct str rest = str_of(cases[i]); rest.len;)
			output_str(&name, str_cut(&rest, '|'));

		struct name_parts parts = name_parse(output_bytes(&name));
		char *found = mem_printf(
			"%.*s|%.*s|%.*s|%.*s|%.*s|%.*s|%.*s", STR_FMT(parts.return_type),
			STR_FMT(parts.scope), STR_FMT(parts.own), STR_FMT(parts.arguments),
			STR_FMT(parts.parameters), STR_FMT(parts.qualifiers), STR_FMT(parts.marks));

		assert_string_equal(found, cases[i]);
		free(found);
		output_free(&name);
	}
}

static void check_bounded(const char *name, const char *before_hash)
{
	struct output scratch = {};
	struct str bounded = name_bound(str_of(name), &scratch);

	assert_str_equal(str_between(bounded.p, name_parse(bounded).hash.p), before_hash);
	output_free(&scratch);
}

static void long_names_are_bounded_and_keep_their_marks(void **)
{
	/* The hash is the first 50 bits of what `xxhsum -H3` prints, in Crockford's base 32. */
	check_change(name_bound,
		     "f(" TEN_INTS TEN_INTS TEN_INTS TEN_INTS "int) [clone .cold] [a.c]",
		     "f(...) {erkm8jzc7f} [clone .cold] [a.c]");
	assert_true(name_is_bounded(STR("f(...) {k3v9q0zt7m} [a.c]")));
	assert_false(name_is_bounded(STR("f::{closure#0}")));

	check_bounded("f<A<B<" TEN_INTS TEN_INTS TEN_INTS "int> > >(bool)", "f<A<B<...> > >(bool)");
	check_bounded("f<" TEN_INTS TEN_INTS TEN_INTS "int>(" TEN_INTS "int)", "f<...>(...)");
	check_bounded("R<" TEN_INTS TEN_INTS "int> f(" TEN_INTS "int)", "f(" TEN_INTS "int)");

	/* The place is still a mark, and the hash still found, though the "JS:" has gone. */
	check_bounded("JS:*get x(" TEN_INTS TEN_INTS TEN_INTS ") app.js:3:14", "x(...)");

	char name[NAME_LIMIT + 2] = "";
	struct output scratch = {};

	memset(name, 'x', NAME_LIMIT);
	check_change(name_bound, name, name);
	name[NAME_LIMIT] = 'x';
	assert_true(name_is_bounded(name_bound(str_of(name), &scratch)));
	name[0] = '_';
	name[1] = 'Z';
	check_change(name_bound, name, name);
	output_free(&scratch);
}

static void a_fitted_name_loses_the_least_telling_part_first(void **)
{
	static const char *const steps[] = {
		"void outer::Tree<std::pair<long, long> >::insert(char const*) [a.c]",
		"outer::Tree<std::pair<long, long> >::insert(char const*) [a.c]",
		"outer::Tree<std::pair<...> >::insert(char const*) [a.c]",
		"outer::Tree<...>::insert(...) [a.c]",
		"Tree<...>::insert(...) [a.c]",
		"outer::Tree::insert [a.c]",
		"Tree::insert [a.c]",
		"Tree::insert",
		"insert",
		"ins",
	};
	struct output scratch = {};

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		assert_str_equal(name_fit(str_of(steps[0]), strlen(steps[i]), &scratch), steps[i]);
	assert_str_equal(name_fit(STR("a\xc3\xa9\xc3\xa9z"), 2, &scratch), "a");
	assert_str_equal(name_fit(STR("a\\x1bcd"), 4, &scratch), "a");
	assert_str_equal(name_fit(STR("int fem::K<3>::run(char const*) [a.c]"), 19, &scratch),
			 "K<3>::run [a.c]");
	assert_str_equal(
		name_fit(STR("f(int)::{lambda#2}::operator()() {nnaktpwn34}"), 36, &scratch),
		"f::{lambda#2}::operator()");
	assert_true(matches_function("Shape::area", "<fn(u8) .> u8 as r::Shape>::area"));
	check_change(name_bare, "<a::Vec<T> as b::Drop>::drop [h0123456789abcdef]", "a::Vec::drop");
	check_change(name_bare, "main.(*List[int]).Push", "main.List.Push");
	output_free(&scratch);
}

static void instances_and_clones_fold(void **)
{
	check_change(name_fold_templates, "int v<int>::put(int) const", "v<>::put(...) const");
	check_change(name_fold_templates, STRING " v<" STRING " >::put(" STRING ") const",
		     "v<>::put(...) const");
	check_change(name_fold_templates, "overload(v<int>, long)", "overload(v<>, long)");
	check_change(name_fold_templates, "<Vec<T> as Drop>::drop [h0123456789abcdef]",
		     "<Vec<> as Drop>::drop");
	check_change(name_fold_templates, "a<b", "a<b");
	check_change(name_fold_clones, "f._omp_fn.0.constprop.1 [a.c]", "f [a.c]");
	check_change(name_fold_clones, "f(int) [clone ._omp_fn.0] [clone .cold]", "f(int)");
	check_change(name_fold_clones, "main.init.0", "main.init.0");
	check_change(name_fold_clones, "JS:^fib /n.js:1:13", "JS:fib /n.js:1:13");
	check_change(name_identity, "f._omp_fn.0.isra.3", "f._omp_fn.0");
	check_change(name_identity, "core[5f3a9c01d2e4b687]::sort.llvm.123 [h0123456789abcdef #2]",
		     "core::sort");
}

static void patterns_match_with_or_without_each_part(void **)
{
	const char *name = "std::vector<int> fem::Mesh<3>::solve<float>(int) const [clone .cold]";
	static const char *const matching[] = {
		"solve",
		"Mesh::solve",
		"fem::Mesh<3>::solve",
		"fem::*",
		"solve<float>",
		"solve(int)",
		"solve(int) const",
		"s?lve",
		"*[[]clone .*]",
		"Mesh<...>::solve<>(...)",
		"solve [clone .cold]",
	};
	static const char *const others[] = { "std::*", "*vector*",    "olve",
					      "Mesh",	"solve(long)", "module=*" };

	assert_true(matches_function(name, name));
	for (size_t i = 0; i < ARRAY_SIZE(matching); i++)
		assert_true(matches_function(matching[i], name));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_false(matches_function(others[i], name));
	assert_true(matches_function("A::f #2", "A<int>::f()"));
	assert_false(matches_function("job #2", "job #1"));
	assert_true(matches_function("fib", "JS:*fib /n.js:1:13"));
	assert_true(matches_function("JS:*", "JS:^fib /n.js:1:13"));
	assert_true(matches_function("jacobi<u8>", "r::jacobi::<u8>"));
	assert_false(matches_function("jacobi<u8>", "r::jacobi::<u16>"));
	assert_true(matches_function("Shape::area", "<r::Sq<u8> as r::Shape>::area"));
	assert_false(matches_function("core::*", "<r::Sq as core::fmt::Display>::fmt"));
	assert_true(matches_function("operator[]", "A::operator[](int)"));
	assert_true(matches_function("a\\*", "a*"));
	assert_false(matches_function("[unknown]", "A::n()"));
	assert_false(matches_function("f", "f(int)::{lambda()#1}::operator()() const"));
}

static void a_name_fitted_to_any_width_matches_its_function(void **)
{
	static const char *const names[] = {
		"<r::Sq<u8> as r::Shape>::area",
		"<hashbrown::map::HashMap<u64, u64, std::hash::RandomState>>::insert",
		"<alloc::raw_vec::RawVecInner>::reserve::<u8> [h0123456789abcdef]",
		"alloc::btree::search::<impl alloc::btree::NodeRef<K,V,a::Leaf>>::search_tree",
		"core::cmp::<impl core::cmp::Ord for [T]>::cmp",
		"int fem::Mesh<std::pair<int, long> >::solve<float>(int) const [clone .cold]",
		"JS:*fibonacci /home/me/n.js:1:13",
		"<fn(u8) .> u8 as r::Shape>::area",
		"<&mut alloc::string::String as core::fmt::Write::write_fmt::SpecWriteFmt>::spec",
		"<(alloc::string::String, u64) as core::cmp::PartialOrd>::lt",
		"double fem::K<3>::run(std::vector<double> const&) [clone .isra.0]",
	};
	struct output scratch = {};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		for (size_t width = strlen("search_tree"); width <= strlen(names[i]); width++) {
			struct str fitted = name_fit(str_of(names[i]), width, &scratch);
			char *pattern = mem_printf("%.*s", STR_FMT(fitted));

			if (!matches_function(pattern, names[i]))
				fail_msg("%s does not match %s", pattern, names[i]);
			free(pattern);
		}
	}
	output_free(&scratch);
}

static void patterns_choose_modules_files_and_labels(void **)
{
	struct pattern_target frame = { .function = STR("f"),
					.module = STR("/lib/libc.so.6"),
					.file = STR("src/io/read.c") };
	struct pattern_target label = { .label_key = STR("thread"), .label_value = STR("12") };
	struct patterns patterns = {};

	assert_true(matches("module=libc*", frame));
	assert_true(matches("file=io/*.c", frame));
	assert_false(matches("file=ead.c", frame));
	assert_true(matches("label:thread=1?", label));
	assert_false(matches("label:comm=*", label));
	assert_false(matches("*", label));
	patterns_add(&patterns, "f");
	patterns_add(&patterns, "g");
	patterns_add(&patterns, "module=/lib/*");
	assert_true(patterns_match(&patterns, &frame));
	for (size_t i = 0; i < patterns.list.n; i++)
		assert_int_equal(patterns.list.v[i].matched, i != 1);
	patterns_free(&patterns);
}

static void deep_nesting_needs_no_stack(void **)
{
	constexpr size_t DEPTH = 200000;
	struct output name = {}, scratch = {};

	output_str(&name, STR("own"));
	for (size_t i = 0; i < DEPTH; i++)
		output_str(&name, STR("<a"));
	output_repeat(&name, '>', DEPTH);
	assert_str_equal(name_parse(name_bound(output_bytes(&name), &scratch)).own, "own");
	output_free(&name);
	output_free(&scratch);
}

/* @path is what the demangler prints for @name when it is asked for no types. */
static void check_symbol(const char *name, const char *path)
{
	struct output first = {}, second = {}, third = {};
	struct name_parts parts = name_parse(str_of(name));
	struct str bounded = name_bound(str_of(name), &first);
	bool is_simple = parts.own.len < 40 && !memchr(parts.own.p, '<', parts.own.len) &&
			 !memchr(parts.own.p, '[', parts.own.len);
	char *own = mem_printf("%.*s", STR_FMT(parts.own));

	/* Rust's names have no types to leave out. */
	if (strcmp(name, path) != 0)
		assert_str_equal(str_between(parts.scope.p, parts.parameters.p), path);
	assert_in_range(bounded.len - parts.marks.len, 1, NAME_LIMIT);
	assert_ptr_equal(name_bound(bounded, &second).p, bounded.p);
	assert_true(str_eq(name_fold_templates(bounded, &second),
			   name_fold_templates(str_of(name), &third)));
	assert_in_range(name_fit(bounded, 40, &second).len, 1, 40);
	if (is_simple) {
		assert_str_equal(name_parse(bounded).own, own);
		assert_str_equal(name_parse(name_fit(bounded, 40, &second)).own, own);
		assert_true(matches_function(own, name));
	}
	free(own);
	output_free(&first);
	output_free(&second);
	output_free(&third);
}

static void every_function_of_a_library_keeps_its_own_name(void **)
{
	/* NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): the command is a constant. */
	FILE *symbols = popen("for f in ${NAME_LIBRARIES:-$(g++ -print-file-name=libstdc++.a)}; do "
			      "nm $f; nm -D $f; done 2>/dev/null | "
			      "sed -n 's/^[0-9a-f]* [TtW] \\(_[ZR][^@]*\\).*/\\1/p'",
			      "r");
	char *line = nullptr;
	size_t size = 0, checked = 0;
	struct demangler demangler = {};

	assert_non_null(symbols);
	while (getline(&line, &size, symbols) > 0) {
		line[strcspn(line, "\n")] = '\0';

		char *name = cplus_demangle(line, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
		char *path = cplus_demangle(line, DMGL_AUTO | DMGL_ANSI);

		/* Our demangler keeps the instances of earlier names, which must change nothing. */
		if (name)
			assert_str_equal(demangle(&(struct naming){}, str_of(line), &demangler),
					 name);
		if (name && path && line[2] != 'T' && line[2] != 'G') {
			check_symbol(name, path);
			checked++;
		}
		free(name);
		free(path);
	}
	free(line);
	demangler_free(&demangler);
	assert_int_equal(pclose(symbols), 0);
	assert_true(checked > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_divide_into_their_parts),
		cmocka_unit_test(long_names_are_bounded_and_keep_their_marks),
		cmocka_unit_test(a_fitted_name_loses_the_least_telling_part_first),
		cmocka_unit_test(instances_and_clones_fold),
		cmocka_unit_test(patterns_match_with_or_without_each_part),
		cmocka_unit_test(a_name_fitted_to_any_width_matches_its_function),
		cmocka_unit_test(patterns_choose_modules_files_and_labels),
		cmocka_unit_test(deep_nesting_needs_no_stack),
		cmocka_unit_test(every_function_of_a_library_keeps_its_own_name),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
