/* Names all of a program's unsupported operations at once, so that nobody meets them one by one.
 *
 * The parser cannot get past an operation whose grammar it does not know. But a name can be told
 * from the tokens around it: it follows `%results =`, or it starts a line and has a dialect. */
#include "stablehlo/parser.h"
#include "stablehlo/rules.h"

enum { MOST_NAMED = 18 };

typedef struct finding {
    hlo_token name;
    hlo_text target; /* of a custom call */
} finding;

typedef struct findings {
    finding items[MOST_NAMED];
    size_t count;
    bool more;
} findings;

static void note(findings *found, finding entry) {
    for (size_t i = 0; i < found->count; i++)
        if (hlo_text_equal(found->items[i].name.text, entry.name.text) &&
            hlo_text_equal(found->items[i].target, entry.target))
            return;
    if (found->count < MOST_NAMED)
        found->items[found->count++] = entry;
    else
        found->more = true;
}

/* `before` holds the tokens before `token`, nearest first. */
static bool names_operation(const hlo_token before[3], hlo_token token, hlo_token after) {
    if ((token.kind != HLO_WORD && token.kind != HLO_STRING) ||
        !memchr(token.text.start, '.', token.text.length))
        return false;
    if (before[0].kind == '=')
        return before[1].kind == HLO_VALUE ||
               (before[1].kind == HLO_NUMBER && before[2].kind == ':');
    return before[0].location.line < token.location.line && after.kind != '=' &&
           after.kind != ',' && after.kind != HLO_END;
}

static void scan(hlo_text source, hlo_token first, findings *found) {
    hlo_lexer lexer = hlo_lexer_start(source);
    hlo_token before[3] = {0}, token = hlo_lexer_next(&lexer);
    while (token.kind != HLO_END) {
        const hlo_token after = hlo_lexer_next(&lexer);
        if (token.text.start == first.text.start ||
            (names_operation(before, token, after) && !hlo_rule_find(token.text)))
            note(found, (finding){token, after.kind == HLO_SYMBOL ? after.text : hlo_text_of("")});
        before[2] = before[1];
        before[1] = before[0];
        before[0] = token;
        token = after;
    }
}

void hlo_survey(hlo_text source, hlo_token first) {
    findings found = {0};
    scan(source, first, &found);
    mfl_message_set("unsupported operation%s:", found.count > 1 ? "s" : "");
    for (size_t i = 0; i < found.count; i++) {
        const finding *entry = &found.items[i];
        mfl_message_set("%s%s %.*s%s%.*s at line %d, column %d", mfl_last_error(), i ? ";" : "",
                        HLO_TEXT(entry->name.text), entry->target.length ? " @" : "",
                        HLO_TEXT(entry->target), entry->name.location.line,
                        entry->name.location.column);
    }
    if (found.more)
        mfl_message_set("%s; and others", mfl_last_error());
}
