#include "stablehlo/names.h"

static hlo_name **bucket_of(const hlo_names *names, hlo_text text) {
    uint64_t hash = 0;
    for (size_t i = 0; i < text.length; i++)
        hash = mfl_hash(hash, (unsigned char)text.start[i]);
    return &names->buckets[hash % names->bucket_count];
}

mfl_status hlo_names_start(hlo_names *names, mfl_arena *arena, size_t expected) {
    *names = (hlo_names){.arena = arena, .bucket_count = expected + 1};
    return mfl_arena_new(arena, &names->buckets, names->bucket_count);
}

mfl_status hlo_names_add(hlo_names *names, hlo_text text, void *items, size_t count) {
    hlo_name *name, **bucket = bucket_of(names, text);
    MFL_TRY(mfl_arena_new(names->arena, &name, 1));
    *name = (hlo_name){text, items, count, *bucket, names->newest};
    *bucket = names->newest = name;
    return MFL_OK;
}

const hlo_name *hlo_names_find(const hlo_names *names, hlo_text text) {
    const hlo_name *name = *bucket_of(names, text);
    while (name && !hlo_text_equal(name->text, text))
        name = name->same_bucket;
    return name;
}

void hlo_names_drop_after(hlo_names *names, const hlo_name *newest) {
    for (; names->newest != newest; names->newest = names->newest->older)
        *bucket_of(names, names->newest->text) = names->newest->same_bucket;
}
