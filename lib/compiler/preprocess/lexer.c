#include "lexer.h"

enum { MAX_RAW_DELIMITER = 16 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* A no-break space or a byte-order mark, as pasted and concatenated files hold. */
static size_t wide_space_length(const char *text)
{
    if (!strncmp(text, "\xc2\xa0", 2))
        return 2;
    return strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
}

static bool is_name_part(const char *text)
{
    char c = *text;
    if ((unsigned char)c >= 0x80)
        return !wide_space_length(text);
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || is_digit(c);
}

static size_t line_end_length(const char *text)
{
    return text[0] == '\r' ? 1U + (text[1] == '\n') : text[0] == '\n';
}

struct lexer pc_lexer(struct context *cx, const char *text, struct place at)
{
    PC_LIST(size_t) splices = {};
    char *clean = pc_allocate(cx, strlen(text) + 1);
    size_t length = 0;
    while (*text) {
        size_t plain = strcspn(text, "\\\r");
        memcpy(clean + length, text, plain);
        length += plain;
        text += plain;
        if (*text == '\r') {
            clean[length++] = '\n';
            text += line_end_length(text);
        } else if (*text) {
            const char *after = text + 1 + strspn(text + 1, " \t");
            if (line_end_length(after)) {
                PC_PUSH(cx, splices, length);
                text = after + line_end_length(after);
            } else {
                clean[length++] = *text++;
            }
        }
    }
    PC_PUSH(cx, splices, SIZE_MAX);
    return (struct lexer){cx, clean, clean, splices.items, at, .at_line_start = true};
}

static void pass_lines(struct lexer *lexer, const char *end)
{
    for (; lexer->next < end; lexer->next++)
        lexer->at.line += *lexer->next == '\n';
}

/* Stops at a line's end. */
static void skip_blanks(struct lexer *lexer)
{
    for (;;) {
        const char *next = lexer->next;
        if (*next == ' ' || *next == '\t' || *next == '\f' || *next == '\v' || *next == '\x1a') {
            lexer->next++;
        } else if (next[0] == '/' && next[1] == '/') {
            lexer->next += strcspn(next, "\n");
        } else if (next[0] == '/' && next[1] == '*') {
            const char *end = next + 2;
            while (*end && (end[0] != '*' || end[1] != '/'))
                end++;
            if (!*end)
                pc_reject(lexer->cx, lexer->at, "this comment is never closed");
            pass_lines(lexer, end + 2);
        } else if ((unsigned char)*next >= 0x80 && wide_space_length(next)) {
            lexer->next += wide_space_length(next);
        } else {
            break;
        }
    }
    for (; *lexer->splices <= (size_t)(lexer->next - lexer->text); lexer->splices++)
        lexer->at.line++;
}

static const char *scan_number(const char *next)
{
    for (next++;; next++) {
        bool is_exponent_sign = (*next == '+' || *next == '-') && strchr("eEpP", next[-1]);
        bool is_separator = *next == '\'' && is_name_part(next + 1);
        if (!is_name_part(next) && *next != '.' && !is_exponent_sign && !is_separator)
            return next;
    }
}

/* An open quote takes the rest of its line. */
static const char *scan_quoted(const char *next, enum token_kind *kind)
{
    char quote = *next++;
    while (*next && *next != '\n' && *next != quote)
        next += next[0] == '\\' && next[1] && next[1] != '\n' ? 2 : 1;
    *kind = *next != quote ? TOKEN_OTHER : quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    return next + (*next == quote);
}

/* An open raw string takes the rest of its file. */
static const char *scan_raw_string(const char *quote, enum token_kind *kind)
{
    size_t length = 0;
    while (length < MAX_RAW_DELIMITER && !strchr("() \\\n", quote[1 + length]))
        length++;
    if (quote[1 + length] != '(')
        return scan_quoted(quote, kind);
    const char *next = quote + length + 2;
    while (*next &&
           (*next != ')' || strncmp(next + 1, quote + 1, length) != 0 || next[1 + length] != '"'))
        next++;
    *kind = *next ? TOKEN_STRING : TOKEN_OTHER;
    return *next ? next + length + 2 : next;
}

static const char *scan_name_or_prefixed_literal(const char *start, enum token_kind *kind)
{
    const char *end = start;
    while (is_name_part(end))
        end++;
    if (*end == '"' || *end == '\'') {
        const char *rest = start + (!strncmp(start, "u8", 2) ? 2 : !!strchr("uUL", *start));
        if (rest == end)
            return scan_quoted(end, kind);
        if (rest + 1 == end && *rest == 'R' && *end == '"')
            return scan_raw_string(end, kind);
    }
    *kind = TOKEN_NAME;
    return end;
}

static size_t punctuation_length(const char *next)
{
    static const char longer[][5] = {"%:%:", "<<=", ">>=", "...", "->*", "++", "--", "->",
                                     "<<",   ">>",  "<=",  ">=",  "==",  "!=", "&&", "||",
                                     "+=",   "-=",  "*=",  "/=",  "%=",  "&=", "|=", "^=",
                                     "##",   "::",  ".*",  "<:",  ":>",  "<%", "%>", "%:"};
    if (strchr("()[]{};,?~", *next) || !strncmp(next, "<::", 3))
        return 1;
    bool may_go_on = next[1] != ' ' && !is_name_part(next + 1);
    for (size_t i = 0; may_go_on && i < sizeof longer / sizeof *longer; i++)
        if (longer[i][0] == next[0] && !strncmp(next, longer[i], strlen(longer[i])))
            return strlen(longer[i]);
    return strchr("+-*/%&|^!=<>.:#", *next) != nullptr;
}

/* `start` is not at the text's end. */
static const char *scan_token(const char *start, enum token_kind *kind)
{
    if (is_digit(start[0]) || (start[0] == '.' && is_digit(start[1]))) {
        *kind = TOKEN_NUMBER;
        return scan_number(start);
    }
    if (is_name_part(start))
        return scan_name_or_prefixed_literal(start, kind);
    if (*start == '"' || *start == '\'')
        return scan_quoted(start, kind);
    size_t length = punctuation_length(start);
    *kind = length ? TOKEN_PUNCTUATION : TOKEN_OTHER;
    return start + (length ? length : 1);
}

static const char *without_digraph(struct context *cx, const char *text)
{
    static const char *const digraphs[][2] = {{"<:", "["}, {":>", "]"}, {"<%", "{"},
                                              {"%>", "}"}, {"%:", "#"}, {"%:%:", "##"}};
    for (size_t i = 0; text[1] && i < sizeof digraphs / sizeof *digraphs; i++)
        if (text[0] == digraphs[i][0][0] && !strcmp(text, digraphs[i][0]))
            return pc_name(cx, digraphs[i][1]);
    return text;
}

struct token pc_lex(struct lexer *lexer)
{
    const char *before = lexer->next;
    for (skip_blanks(lexer); *lexer->next == '\n'; skip_blanks(lexer)) {
        pass_lines(lexer, lexer->next + 1);
        lexer->at_line_start = true;
    }
    const char *start = lexer->next;
    struct token token = {
        .at = lexer->at, .follows_space = start != before, .starts_line = lexer->at_line_start};
    if (*start)
        pass_lines(lexer, scan_token(start, &token.kind));
    token.text = pc_intern(lexer->cx, start, (size_t)(lexer->next - start));
    if (token.kind == TOKEN_PUNCTUATION)
        token.text = without_digraph(lexer->cx, token.text);
    lexer->at_line_start = false;
    return token;
}

void pc_lex_line(struct lexer *lexer, token_list *line)
{
    for (line->count = 0;;) {
        const char *before = lexer->next;
        skip_blanks(lexer);
        if (!*lexer->next || *lexer->next == '\n')
            return;
        bool follows_space = lexer->next != before;
        struct token token = pc_lex(lexer);
        token.follows_space = follows_space;
        PC_PUSH(lexer->cx, *line, token);
    }
}

bool pc_is_one_token(const char *text, enum token_kind *kind)
{
    return !*scan_token(text, kind) && *kind != TOKEN_OTHER;
}

unsigned pc_digit_value(char c)
{
    static const char digits[] = "0123456789abcdef";
    const char *found = c ? strchr(digits, c >= 'A' && c <= 'F' ? c - 'A' + 'a' : c) : nullptr;
    return found ? (unsigned)(found - digits) : 16;
}

unsigned pc_take_character(const char **text)
{
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    char first = *(*text)++;
    if (first != '\\')
        return (unsigned char)first;
    bool is_hex = **text == 'x';
    if (!is_hex && pc_digit_value(**text) >= 8) {
        char escaped = *(*text)++;
        const char *letter = strchr(letters, escaped);
        return (unsigned char)(letter ? meanings[letter - letters] : escaped);
    }
    unsigned base = is_hex ? 16 : 8, value = 0;
    *text += is_hex;
    for (unsigned count = 0; pc_digit_value(**text) < base && (is_hex || count < 3); count++)
        value = value * base + pc_digit_value(*(*text)++);
    return value;
}

struct tokens pc_tokenize(struct context *cx, const char *text, struct place at)
{
    struct tokens tokens = {};
    struct lexer lexer = pc_lexer(cx, text, at);
    struct token token;
    do {
        token = pc_lex(&lexer);
        PC_PUSH(cx, tokens.list, token);
    } while (token.kind != TOKEN_END);
    return tokens;
}
