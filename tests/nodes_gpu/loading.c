/* Which library is taken for NCCL. A process keeps the first that it finds, so each case is a run
 * of this program under its own environment. No GPU is needed: STAND_IN has NCCL's functions, and
 * like NCCL calls one of its own through the symbol table. */
#include "transport/nccl/library.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define STAND_IN STAND_IN_FOLDER "/libnccl.so.2"
#define DROP_IN DROP_IN_FOLDER "/libnccl.so.2"
#define FOUND "the stand-in, which reaches itself"

static const char *program;

static int load_and_tell(const char *opened_before) {
    const mfl_nccl *nccl;
    if (opened_before && !dlopen(opened_before, RTLD_NOW))
        return EXIT_FAILURE;
    puts(mfl_nccl_load(&nccl) == MFL_OK ? nccl->get_last_error(NULL) : mfl_last_error());
    return EXIT_SUCCESS;
}

static void expect_answer(const char *environment, const char *opened_before, const char *phrase) {
    char command[4096];
    char answer[2048] = "";
    snprintf(command, sizeof command, "env -u MESHFOLD_NCCL %s '%s' load %s", environment, program,
             opened_before);
    FILE *output = popen(command, "r"); // NOLINT(cert-env33-c)
    assert_non_null(output);
    assert_non_null(fgets(answer, sizeof answer, output));
    assert_int_equal(pclose(output), 0);
    if (!strstr(answer, phrase))
        fail_msg("%s\nanswered: %s\nwithout: %s", command, answer, phrase);
}

static void missing_library_says_what_to_install(void **unused) {
    (void)unused;
    expect_answer("MESHFOLD_NCCL=/no/such/file", "", "install libnccl2");
    expect_answer("MESHFOLD_NCCL=/no/such/file", "", "/no/such/file: cannot open");
}

static void unsuitable_files_are_refused(void **unused) {
    (void)unused;
    expect_answer("MESHFOLD_NCCL=libm.so.6", "", "libm.so.6 has no ncclGetVersion");
    expect_answer("MESHFOLD_NCCL=" STAND_IN " STAND_IN_VERSION=22105", "", "is version 2.21");
    expect_answer("MESHFOLD_NCCL=" DROP_IN, "", "is Meshfold's own drop-in");
}

static void library_is_found(void **unused) {
    (void)unused;
    expect_answer("MESHFOLD_NCCL=" STAND_IN, "", FOUND);
    expect_answer("LD_LIBRARY_PATH=" STAND_IN_FOLDER, "", FOUND);
    expect_answer("", STAND_IN, FOUND);
}

static void drop_in_is_passed_over(void **unused) {
    (void)unused;
    expect_answer("LD_LIBRARY_PATH=" DROP_IN_FOLDER ":" STAND_IN_FOLDER, "", FOUND);
    expect_answer("LD_PRELOAD=" DROP_IN " LD_LIBRARY_PATH=" STAND_IN_FOLDER, "", FOUND);
    expect_answer("LD_PRELOAD=" DROP_IN " MESHFOLD_NCCL=" STAND_IN, "", FOUND);
    expect_answer("LD_PRELOAD=" DROP_IN " MESHFOLD_NCCL=" STAND_IN, STAND_IN,
                  "behind Meshfold's drop-in");
}

int main(int argc, char **argv) {
    if (argc > 1)
        return load_and_tell(argv[2]);
    program = argv[0];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_library_says_what_to_install),
        cmocka_unit_test(unsuitable_files_are_refused),
        cmocka_unit_test(library_is_found),
        cmocka_unit_test(drop_in_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
