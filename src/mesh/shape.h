/* A mesh's named axes, and the ranks along some of them. */
#ifndef MFL_MESH_SHAPE_H
#define MFL_MESH_SHAPE_H

#include <meshfold/meshfold.h>

enum { MFL_AXIS_NAME_BYTES = 32 };

typedef struct mfl_shape {
    int axis_count;
    struct {
        char name[MFL_AXIS_NAME_BYTES];
        int size;
    } axes[MFL_MAX_AXES];
} mfl_shape;

/* Some of a shape's axes, by index, slowest first. Unused entries are 0, so it compares as bytes.
 */
typedef struct mfl_axes {
    int count;
    int indices[MFL_MAX_AXES];
} mfl_axes;

enum { MFL_SHAPE_TEXT_BYTES = MFL_MAX_AXES * (MFL_AXIS_NAME_BYTES + sizeof "=128,") };

typedef struct mfl_shape_text {
    char text[MFL_SHAPE_TEXT_BYTES];
} mfl_shape_text;

/* "x=2,y=4", which must come to `ranks`; NULL for one axis of them all. */
mfl_status mfl_shape_parse(const char *text, int ranks, mfl_shape *shape);
mfl_shape_text mfl_shape_print(const mfl_shape *shape);

/* "y,x"; NULL for all in their order, and "" for none. */
mfl_status mfl_axes_parse(const mfl_shape *shape, const char *text, mfl_axes *axes);
mfl_shape_text mfl_axes_print(const mfl_shape *shape, const mfl_axes *axes);

/* Lists the ranks that differ from `rank` only along `axes`, and returns how many there are. */
int mfl_axes_ranks(const mfl_shape *shape, const mfl_axes *axes, int rank, int *ranks);

#endif
