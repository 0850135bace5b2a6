#include "base/json.h"

/* Of the well-formed sequence at `text`, or 0. */
static size_t character_bytes(const unsigned char *text) {
    const unsigned lead = text[0];
    if (lead < 0x80)
        return 1;
    const size_t bytes = lead < 0xc2 || lead > 0xf4 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    /* The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF. */
    unsigned least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < bytes; i++, least = 0x80, most = 0xbf)
        if (text[i] < least || text[i] > most)
            return 0;
    return bytes;
}

void mfl_json_string(const char *before, const char *text, FILE *file) {
    fprintf(file, "%s\"", before);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const size_t bytes = character_bytes(at);
        if (bytes == 0 || *at < ' ')
            fprintf(file, "\\u%04x", bytes ? *at : 0xfffd);
        else if (*at == '"' || *at == '\\')
            fprintf(file, "\\%c", *at);
        else
            fwrite(at, 1, bytes, file);
        at += bytes ? bytes : 1;
    }
    fputc('"', file);
}
