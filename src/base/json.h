#ifndef MFL_BASE_JSON_H
#define MFL_BASE_JSON_H

#include <stdio.h>

/* Prints `before` as it is, and then any `text` as a JSON string. What is not UTF-8, such as a name
 * cut within a character, becomes U+FFFD. */
void mfl_json_string(const char *before, const char *text, FILE *file);

#endif
