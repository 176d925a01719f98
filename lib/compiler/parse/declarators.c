/* The second half of a declaration: pointers, the name and array bounds. */
#include "parser.h"

constexpr uint64_t MAX_ARRAY_BYTES = (uint64_t)1 << 40;

enum { MAX_TYPE_DEPTH = 64 };

static void check_depth(struct parser *p, const struct type *type)
{
    for (unsigned depth = 0; type; type = type->element)
        if (++depth > MAX_TYPE_DEPTH)
            pc_reject(p->cx, p->next->at, "a type nested more than %d deep, the limit",
                      MAX_TYPE_DEPTH);
}

static void parse_pointers(struct parser *p, struct specifiers *specifiers,
                           struct declarator *declarator)
{
    for (;;) {
        pc_parse_attributes(p, specifiers);
        enum keyword keyword = p->next->keyword;
        if (declarator->type->kind == TYPE_OPAQUE && signature_of(declarator->type) &&
            (sees(p, "*") || sees(p, "&"))) {
            declarator->type = &signature_of(declarator->type)->pointer;
        } else if (sees(p, "*")) {
            if (is_reference(declarator->type))
                INVALID(p, p->next->at, "a pointer to a reference");
            declarator->type = pc_pointer_into(p, declarator->type, declarator->space);
            if (!is_cuda(p))
                declarator->space = SPACE_UNKNOWN;
        } else if (is_cuda(p) && (sees(p, "&") || sees(p, "&&"))) {
            declarator->type = pc_reference_to(p, declarator->type, sees(p, "&&"));
        } else if (keyword >= KEY_CONST && keyword <= KEY_RESTRICT) {
            declarator->type = pc_qualify(p, declarator->type, KEY_BIT(keyword));
        } else if (keyword >= KEY_PRIVATE && keyword <= KEY_CONSTANT) {
            declarator->space = space_named(keyword);
        } else if (keyword >= KEY_NOINLINE && keyword <= KEY_DEVICE) {
            specifiers->keywords |= KEY_BIT(keyword);
        } else {
            return;
        }
        p->next++;
        check_depth(p, declarator->type);
    }
}

static const struct type *parse_bounds(struct parser *p, const struct type *type)
{
    struct place at = p->next->at;
    if (!sees(p, "[") || spells(p->next + 1, "["))
        return type;
    p->next++;
    while (p->next->keyword >= KEY_CONST && p->next->keyword <= KEY_STATIC)
        p->next++;
    struct parser inside = *p;
    inside.in_angles = false;
    pc_descend(&inside);
    uint64_t count = sees(p, "]") ? 0 : pc_parse_natural(&inside, "an array's length", INT64_MAX);
    pc_expect(&inside, "]");
    const struct type *element = parse_bounds(&inside, type);
    p->next = inside.next;
    if (is_reference(element) || (element->kind == TYPE_ARRAY && !element->count))
        INVALID(p, at, "an array of '%s'", pc_show_type(p, element));
    pc_require_complete(p, element, at);
    if (count && pc_type_size(element) > MAX_ARRAY_BYTES / count)
        INVALID(p, at, "an array of more than 2^40 bytes, the limit");
    check_depth(p, element);
    return pc_array_of(p->cx, element, count);
}

/* Tells `float (*p)[4]` and `float (*)[4]` from the cast `float(*p)`. */
static bool opens_nested(const struct lexeme *next, bool is_abstract)
{
    if (!spells(next, "("))
        return false;
    if (!is_abstract && is_identifier(next + 1) && spells(next + 2, ")"))
        return true;
    if (!spells(next + 1, "*") && !spells(next + 1, "&"))
        return false;
    for (next++; spells(next, "*") || spells(next, "&") ||
                 (next->keyword >= KEY_CONST && next->keyword < KEY_OTHER);)
        next++;
    return !is_abstract || spells(next, ")");
}

static void parse_declarator(struct parser *p, struct specifiers *specifiers,
                             struct declarator *declarator, bool is_abstract)
{
    parse_pointers(p, specifiers, declarator);
    if (!is_abstract && p->scope->element)
        take(p, "...");
    declarator->position = p->next;
    if (opens_nested(p->next, is_abstract)) {
        struct parser inside = *p;
        p->next = pc_skip_group(inside.next++);
        declarator->type = parse_bounds(p, pc_parse_function_type(p, declarator->type));
        pc_descend(&inside);
        parse_declarator(&inside, specifiers, declarator, is_abstract);
        pc_expect(&inside, ")");
        return;
    }
    if (p->body && sees(p, "[") && pc_holds_auto(declarator->type)) {
        declarator->name = pc_format(p->cx, "bound"); /* not interned, so never found */
        p->next = pc_skip_group(p->next);
        return;
    }
    const struct entry *entry = p->entry;
    if (entry && entry->name && p->next == (entry->qualifier ? entry->qualifier : entry->name)) {
        declarator->name = entry->key;
        p->next = entry->after_name;
        if (entry->header && sees(p, "<"))
            p->next = pc_skip_angles(p->next);
    } else if (!is_abstract && is_identifier(p->next)) {
        declarator->name = p->next++->text;
        if (sees(p, "::"))
            UNSUPPORTED(p, p->next->at, "pointers to members");
    }
    declarator->type = parse_bounds(p, declarator->type);
    pc_parse_attributes(p, specifiers);
}

struct declarator pc_parse_declarator(struct parser *p, struct specifiers *specifiers)
{
    struct declarator declarator = {.type = specifiers->type, .space = specifiers->space};
    parse_declarator(p, specifiers, &declarator, false);
    if (specifiers->type_alignment > specifiers->alignment &&
        pc_alike(pc_innermost_element(declarator.type), pc_innermost_element(specifiers->type)))
        specifiers->alignment = specifiers->type_alignment;
    return declarator;
}

const struct type *pc_parse_type(struct parser *p)
{
    struct parser inside = *p;
    inside.entry = nullptr;
    struct specifiers specifiers = pc_parse_specifiers(&inside);
    struct declarator declarator = {.type = specifiers.type, .space = specifiers.space};
    parse_declarator(&inside, &specifiers, &declarator, true);
    p->next = inside.next;
    return declarator.type;
}

const struct type *pc_try_type(struct parser *p)
{
    if (!pc_starts_type(p))
        return nullptr;
    struct parser ahead = *p;
    const struct type *type = pc_parse_type(&ahead);
    if (sees(&ahead, "(") || sees(&ahead, "{"))
        return nullptr;
    p->next = ahead.next;
    return type;
}
