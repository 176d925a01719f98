#include "../builtins/builtins.h"
#include "preprocessor.h"

/* Braces of `namespace name {` and `extern "C" {` hold declarations, as the file itself does. */
static void count_braces(struct preprocessor *pp, const struct token *token)
{
    const token_list *output = &pp->output.list;
    if (pc_is_spelt(token, "}") && pp->open_braces)
        pp->open_braces--;
    if (!pc_is_spelt(token, "{"))
        return;
    for (size_t back = 1; back <= 2 && back <= output->count && !pp->open_braces; back++) {
        const struct token *before = &output->items[output->count - back];
        if (pc_is_spelt(before, "namespace") || pc_is_spelt(before, "extern"))
            return;
    }
    pp->open_braces++;
}

static void add_to_output(struct preprocessor *pp, struct token token)
{
    if (pp->output.list.count == MAX_TOKENS)
        pc_reject(pp->cx, token.at, "the source has over %d tokens, the limit", MAX_TOKENS);
    if (pp->doubt_is_due)
        token.doubt = pp->doubt_is_due;
    pp->doubt_is_due = 0;
    count_braces(pp, &token);
    PC_PUSH(pp->cx, pp->output.list, token);
}

static void put_prelude_first(struct context *cx, token_list *source)
{
    token_list prelude = pc_prelude(cx, source);
    if (!prelude.count)
        return;
    size_t count = source->count;
    PC_EACH (token, prelude)
        PC_PUSH(cx, *source, *token);
    memmove(source->items + prelude.count, source->items, count * sizeof *source->items);
    memcpy(source->items, prelude.items, prelude.count * sizeof *source->items);
}

struct tokens pc_preprocess(struct context *cx)
{
    struct preprocessor *pp = PC_NEW(cx, struct preprocessor);
    pp->cx = cx;
    pc_enter_text(pp, cx->request->source, cx->request->file_name, (struct place){});
    pc_enter_predefined(pp);
    struct token token;
    do {
        token = pc_next_expanded(pp);
        add_to_output(pp, token);
    } while (token.kind != TOKEN_END);
    put_prelude_first(cx, &pp->output.list);
    return pp->output;
}

void pc_require_certain(struct context *cx, const struct tokens *tokens, const struct token *token)
{
    if (token->doubt)
        pc_reject(cx, token->at, "%s", tokens->doubts.items[token->doubt - 1]);
}
