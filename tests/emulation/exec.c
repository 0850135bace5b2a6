/* Stands in for execvp in the emulated command. The kernel cannot start a foreign program unless an
 * emulator has been registered with it, which tests have no business doing. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#ifndef EMULATOR /* its words, as strings */
#define EMULATOR "qemu-aarch64"
#endif

enum { MOST_WORDS = 4096 };

int execute_emulated(const char *program, char *const *arguments);

static bool is_foreign(const char *program) {
    Elf64_Ehdr header = {0};
    const int file = open(program, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool whole = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return whole && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
}

int execute_emulated(const char *program, char *const *arguments) {
    if (!is_foreign(program))
        return execvpe(program, arguments, environ);
    char *words[MOST_WORDS] = {EMULATOR};
    int count = 0;
    while (words[count])
        count++;
    while (*arguments && count < MOST_WORDS - 1)
        words[count++] = *arguments++;
    errno = E2BIG;
    return *arguments ? -1 : execvpe(words[0], words, environ);
}
