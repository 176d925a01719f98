/* What would break if the grid's blocks were spread over several launches. */
#include "outline.h"

/* All that a grid_group can do without meeting. */
static const char questions[] =
    " thread_rank size num_threads block_rank num_blocks block_index dim_blocks group_dim "
    "thread_index dim_threads is_valid ";

static bool only_asks(const struct token *after)
{
    return pc_token_is(after, ".") && pc_token_is_one_of(after + 1, questions);
}

/* The variable in `grid = cg::this_grid()` or `grid_group &grid`; else NULL. */
static const struct token *grid_variable(const struct outline *o, const struct token *token)
{
    if (pc_token_is(token, "grid_group")) {
        do
            token++;
        while (pc_token_is_one_of(token, " & const "));
        return token->kind == TOKEN_NAME ? token : nullptr;
    }
    if (!pc_token_is(token, "this_grid"))
        return nullptr;
    while (token - o->kept.items >= 2 && pc_token_is(token - 1, "::"))
        token -= 2;
    bool is_stored = token - o->kept.items >= 2 && pc_token_is(token - 1, "=");
    return is_stored && token[-2].kind == TOKEN_NAME ? token - 2 : nullptr;
}

/* A group that is handed to anything may be synchronised there, so that counts as well. */
static const struct token *find_grid_sync(const struct outline *o)
{
    struct map groups = {}, declarators = {};
    PC_EACH (token, o->kept) {
        const struct token *variable = grid_variable(o, token);
        if (pc_token_is(token, "this_grid") && pc_token_is(token + 1, "(")) {
            const struct token *after = pc_after_brackets(token + 1);
            if (only_asks(after))
                continue;
            if (!variable || pc_token_is(after, "."))
                return token;
        }
        if (variable) {
            pc_map_add(o->cx, &groups, variable->text);
            pc_map_add(o->cx, &declarators, variable);
        }
    }
    PC_EACH (token, o->kept)
        if (pc_map_get(&groups, token->text) && !pc_map_get(&declarators, token) &&
            !only_asks(token + 1))
            return token;
    return nullptr;
}

static const char *why_whole(const struct token *token)
{
    if (token->kind == TOKEN_STRING &&
        (strstr(token->text, "%ctaid") || strstr(token->text, "%nctaid")))
        return "inline PTX that reads the block's index";
    if (token->kind == TOKEN_STRING)
        return strstr(token->text, "%cluster") || strstr(token->text, "%ncluster") ||
                       strstr(token->text, "barrier.cluster")
                   ? "inline PTX that uses clusters"
                   : nullptr;
    if (pc_token_is(token, "this_cluster") ||
        !strncmp(token->text, "__cluster", strlen("__cluster")))
        return "thread block clusters";
    if (!strncmp(token->text, "get_sreg_", strlen("get_sreg_")) && strstr(token->text, "ctaid"))
        return "reading the block's index from the hardware";
    return nullptr;
}

struct obstacle pc_find_obstacle(const struct outline *outline)
{
    const struct token *sync = find_grid_sync(outline);
    if (sync)
        return (struct obstacle){sync, "grid-wide synchronisation", true};
    PC_EACH (token, outline->kept)
        if (why_whole(token))
            return (struct obstacle){token, why_whole(token), false};
    return (struct obstacle){};
}
