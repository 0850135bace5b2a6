/* Memory that is freed all at once, and lists that grow in it. */
#ifndef MFL_GRAPH_ARENA_H
#define MFL_GRAPH_ARENA_H

#include <meshfold/meshfold.h>

/* All zeros is an empty arena. */
typedef struct mfl_arena {
    struct mfl_arena_block *blocks;
    char *next;
    size_t room;
} mfl_arena;

/* `count` zeroed items, or NULL with the error message set. */
void *mfl_arena_allocate(mfl_arena *arena, size_t count, size_t size);
void *mfl_arena_copy(mfl_arena *arena, const void *items, size_t count, size_t size);

/* The same `count` items with room for one more. `items` is NULL or came from this function. */
void *mfl_arena_grow(mfl_arena *arena, void *items, size_t count, size_t size);

void mfl_arena_release(mfl_arena *arena);

// NOLINTBEGIN(bugprone-sizeof-expression): an item may itself be a pointer

/* Points `*pointer` at `count` zeroed items; gives a status. */
#define mfl_arena_new(arena, pointer, count)                                                       \
    ((*(pointer) = mfl_arena_allocate(arena, count, sizeof **(pointer))) ? MFL_OK : MFL_NO_MEMORY)

/* Appends to a struct of `items` and `count`; gives a status. A failure loses the items. */
#define mfl_arena_append(arena, list, item)                                                        \
    (((list)->items = mfl_arena_grow(arena, (list)->items, (list)->count, sizeof *(list)->items))  \
         ? ((list)->items[(list)->count++] = (item), MFL_OK)                                       \
         : ((list)->count = 0, MFL_NO_MEMORY))

// NOLINTEND(bugprone-sizeof-expression)

#endif
