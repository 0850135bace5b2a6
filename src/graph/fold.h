/* Reductions by an arbitrary reducer: a graph from 2N scalars, N on the left and then N on the
 * right, to N scalars.
 *
 * A reducer that is one of the built-in reductions becomes a single node. Any other, such as an
 * argmax, is applied to whole arrays, pairing neighbours until one is left. That takes a
 * logarithmic number of elementwise rounds and keeps the elements in order, so the executors need
 * not know about reducers at all. */
#ifndef MFL_GRAPH_FOLD_H
#define MFL_GRAPH_FOLD_H

#include "graph/build.h"

/* Reduces N arrays of one shape together along `dimensions`, and replaces each by its result. */
void mfl_fold_dimensions(mfl_builder *builder, const mfl_graph *reducer, mfl_value **values,
                         mfl_value *const *initial, mfl_integers dimensions);

/* An all-reduce or reduce-scatter, with N = 1, of each of `values`, which it replaces. */
void mfl_fold_ranks(mfl_builder *builder, const mfl_graph *reducer, mfl_node_kind kind,
                    const mfl_exchange *exchange, mfl_value **values, size_t count);

#endif
