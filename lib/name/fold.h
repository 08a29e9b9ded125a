/*
 * One name for several functions that are the same in the source.
 *
 * Each function returns a piece of @name, or else text in @scratch, which it empties first.
 * @name must not be in @scratch.
 */
#ifndef PROF_NAME_FOLD_H
#define PROF_NAME_FOLD_H
#include "base/output.h"

/*
 * One name for all instances of a template, whether @name is whole or bounded:
 * "std::vector<>::push_back(...)". The return type, the parameters and Rust's hash go, since they
 * differ between instances. Any other function keeps its parameters, so overloads stay apart.
 */
struct str name_fold_templates(struct str name, struct output *scratch);

/* The function of which @name is a clone ("f.isra.0") or an OpenMP region ("f._omp_fn.1"). */
struct str name_fold_clones(struct str name, struct output *scratch);

/*
 * What stays the same when the source is built again: the bounded name without its clone suffixes
 * and Rust's hashes. An OpenMP region is code of its own, and stays apart from its function.
 */
struct str name_identity(struct str name, struct output *scratch);

#endif
