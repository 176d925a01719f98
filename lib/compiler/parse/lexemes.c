/* Tokens as the parser wants them. */
#include "parser.h"

#include <stdlib.h>

struct spelling {
    enum keyword keyword;
    const char *words;
};

static const struct spelling common_words[] = {
    {KEY_VOID, "void"},
    {KEY_BOOL, "bool _Bool"},
    {KEY_CHAR, "char"},
    {KEY_SHORT, "short"},
    {KEY_INT, "int"},
    {KEY_LONG, "long"},
    {KEY_FLOAT, "float"},
    {KEY_DOUBLE, "double"},
    {KEY_SIGNED, "signed __signed__"},
    {KEY_UNSIGNED, "unsigned"},
    {KEY_STRUCT, "struct"},
    {KEY_UNION, "union"},
    {KEY_ENUM, "enum"},
    {KEY_DECLTYPE, "__typeof__ __typeof"},
    {KEY_ATTRIBUTE, "__attribute__ __attribute _Alignas"},
    {KEY_CONST, "const __const __const__"},
    {KEY_VOLATILE, "volatile __volatile__"},
    {KEY_RESTRICT, "__restrict__ __restrict"},
    {KEY_TYPEDEF, "typedef"},
    {KEY_STATIC, "static"},
    {KEY_EXTERN, "extern"},
    {KEY_IGNORED, "inline __inline__ __inline register __extension__"},
    {KEY_OTHER, "if else for while do switch case default break continue return goto sizeof true "
                "false _Alignof __alignof__ __alignof _Static_assert"},
    {KEY_UNSUPPORTED, "asm __asm__ __asm __int128 _Complex _Generic"},
    {KEY_NONE, nullptr},
};

static const struct spelling cuda_words[] = {
    {KEY_AUTO, "auto"},
    {KEY_STRUCT, "class"},
    {KEY_DECLTYPE, "decltype typeof"},
    {KEY_TYPENAME, "typename"},
    {KEY_ATTRIBUTE, "alignas __align__ __launch_bounds__ __declspec __pc_native __cluster_dims__ "
                    "__maxnreg__"},
    {KEY_CONSTEXPR, "constexpr consteval"},
    {KEY_EXPLICIT, "explicit"},
    {KEY_FRIEND, "friend"},
    {KEY_MUTABLE, "mutable"},
    {KEY_VIRTUAL, "virtual"},
    {KEY_NOINLINE, "__noinline__"},
    {KEY_IGNORED, "__host__ __forceinline__ __inline_hint__ __grid_constant__"},
    {KEY_KERNEL, "__global__"},
    {KEY_DEVICE, "__device__ __managed__"},
    {KEY_SHARED, "__shared__"},
    {KEY_CONSTANT, "__constant__"},
    {KEY_OTHER, "template namespace using operator this nullptr static_assert alignof noexcept "
                "static_cast const_cast reinterpret_cast public private protected"},
    {KEY_UNSUPPORTED, "new delete throw try dynamic_cast typeid thread_local wchar_t char16_t "
                      "char32_t requires concept"},
    {KEY_NONE, nullptr},
};

static const struct spelling opencl_words[] = {
    {KEY_RESTRICT, "restrict"},
    {KEY_IGNORED, "__read_only read_only __write_only write_only __read_write read_write"},
    {KEY_KERNEL, "__kernel kernel"},
    {KEY_PRIVATE, "__private private"},
    {KEY_SHARED, "__local local"},
    {KEY_GLOBAL, "__global global"},
    {KEY_CONSTANT, "__constant constant"},
    {KEY_OTHER, "vec_step"},
    {KEY_NONE, nullptr},
};

static void add_words(struct parser *p, struct map *words, const struct spelling *spelling)
{
    for (; spelling->words; spelling++)
        for (const char *word = spelling->words; *word; word += *word == ' ') {
            size_t length = strcspn(word, " ");
            pc_map_put(p->cx, words, pc_intern(p->cx, word, length), (void *)spelling);
            word += length;
        }
}

struct reader {
    struct parser *p;
    struct map words; /* from a reserved word to its spelling */
    struct lexeme *end;
    unsigned packing;
    PC_LIST(unsigned) pushed;
};

static const struct token *read_pragma(struct reader *reader, const struct token *token)
{
    struct context *cx = reader->p->cx;
    bool is_pack = !strcmp(token[1].text, "pack");
    if (is_pack && !strcmp(token[2].text, "(") && !strcmp(token[3].text, ")"))
        reader->packing = 0;
    for (; token->kind != TOKEN_PRAGMA_END && token[1].kind != TOKEN_END; token++) {
        if (!is_pack)
            continue;
        if (!strcmp(token->text, "push"))
            PC_PUSH(cx, reader->pushed, reader->packing);
        else if (!strcmp(token->text, "pop") && reader->pushed.count)
            reader->packing = reader->pushed.items[--reader->pushed.count];
        else if (token->kind == TOKEN_NUMBER)
            reader->packing = (unsigned)strtoul(token->text, nullptr, 0);
    }
    if (is_pack)
        PC_PUSH(cx, reader->p->source->packings, (struct packing){reader->end, reader->packing});
    return token;
}

static bool is_right_shift(const struct token *token)
{
    return token->kind == TOKEN_PUNCTUATION && !strcmp(token->text, ">>");
}

static void read_tokens(struct reader *reader, const struct tokens *tokens)
{
    PC_EACH (token, tokens->list) {
        if (token->kind == TOKEN_PRAGMA && strcmp(token[1].text, "unroll") != 0 &&
            strcmp(token[1].text, "nounroll") != 0) {
            token += read_pragma(reader, token) - token;
            continue;
        }
        const struct spelling *word =
            token->kind == TOKEN_NAME ? pc_map_get(&reader->words, token->text) : nullptr;
        struct lexeme lexeme = {token->text, token->at, token->kind,
                                word ? word->keyword : KEY_NONE, token->doubt};
        if (token->kind == TOKEN_END || token->kind == TOKEN_PRAGMA_END)
            lexeme.text = "";
        if (is_right_shift(token)) {
            lexeme.text = ">";
            *reader->end++ = lexeme;
        }
        *reader->end++ = lexeme;
    }
}

static size_t count_lexemes(const struct tokens *tokens)
{
    size_t count = tokens->list.count;
    PC_EACH (token, tokens->list)
        count += is_right_shift(token);
    return count;
}

/* The kernel's name comes after the file's end, from where every declaration is visible. */
void pc_read_lexemes(struct parser *p)
{
    const size_t margin = 4; /* of end marks, so that looking a little way off is safe */
    const struct request *request = p->cx->request;
    struct tokens name = pc_tokenize(p->cx, request->kernel, (struct place){request->file_name, 0});
    size_t count = count_lexemes(p->source->tokens) + count_lexemes(&name) + 3 * margin;
    struct reader reader = {.p = p, .end = PC_NEW_ARRAY(p->cx, struct lexeme, count)};
    add_words(p, &reader.words, common_words);
    add_words(p, &reader.words, is_cuda(p) ? cuda_words : opencl_words);
    for (size_t i = 0; i < margin; i++)
        reader.end++->text = "";
    p->source->first = reader.end;
    const struct tokens *parts[] = {p->source->tokens, &name};
    for (size_t part = 0; part < 2; part++) {
        p->source->kernel_name = reader.end;
        read_tokens(&reader, parts[part]);
        for (size_t i = 0; i < margin; i++, reader.end++)
            *reader.end = reader.end[-1];
    }
}

void pc_expect(struct parser *p, const char *text)
{
    if (!take(p, text))
        pc_expected(p, pc_format(p->cx, "'%s'", text));
}

const char *pc_expect_identifier(struct parser *p)
{
    if (!is_identifier(p->next))
        pc_expected(p, "a name");
    return p->next++->text;
}

void pc_check_certainty(struct parser *p, const struct lexeme *first)
{
    for (; p->source->tokens->doubts.count && first < p->next; first++)
        pc_require_certain(p->cx, p->source->tokens,
                           &(struct token){.at = first->at, .doubt = first->doubt});
}
