/* Finds the kernel, and defines each function that it reaches. */
#include "../passes.h"
#include "parser.h"

/* Later passes recurse on the tree, and through calls. */
enum { MAX_HEIGHT = 2000, CALL_HEIGHT = 4 };

static unsigned function_height(struct parser *p, struct routine *routine, struct place at,
                                unsigned depth);

static unsigned higher(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

static void check_height(struct parser *p, struct place at, unsigned height)
{
    if (height > MAX_HEIGHT)
        pc_reject(p->cx, at, "nested more than %d deep, the limit, with each call counted as %d",
                  MAX_HEIGHT, CALL_HEIGHT);
}

static void complete_quietly(struct parser *p, void *info)
{
    pc_complete_class(p, info);
}

/* A struct that is only pointed to may be beyond the parser, and then stays incomplete. */
static void complete_targets(struct parser *p, const struct type *type)
{
    while (type->element)
        type = type->element;
    if (class_of(type) && class_of(type)->layout == NOT_STARTED)
        pc_attempt(p, complete_quietly, class_of(type));
}

/* Such objects may be used, as long as they are made and destroyed elsewhere. */
static void check_destruction(struct parser *p, const struct type *type, struct place at)
{
    const struct class_info *info = class_of(pc_innermost_element(type));
    if (info && info->has_destructor)
        UNSUPPORTED(p, at, "a local or temporary '%s', whose destructor does something",
                    info->record.name);
}

static unsigned expr_height(struct parser *p, const struct expr *expr, unsigned depth)
{
    if (!expr)
        return 0;
    check_height(p, expr->at, depth);
    if (p->source->visit > 1)
        pc_count_work(p);
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_INITIALIZER)
        check_destruction(p, expr->type, expr->at);
    unsigned height = 0;
    PC_EACH (operand, expr->operands)
        height = higher(height, expr_height(p, *operand, depth + 1));
    if (expr->kind == EXPR_CALL)
        height = higher(height, CALL_HEIGHT + function_height(p, (struct routine *)expr->function,
                                                              expr->at, depth + CALL_HEIGHT));
    return height + 1;
}

static unsigned stmt_height(struct parser *p, const struct stmt *stmt, unsigned depth)
{
    if (!stmt)
        return 0;
    check_height(p, stmt->at, depth++);
    if (stmt->variable)
        check_destruction(p, stmt->variable->type, stmt->at);
    unsigned height = expr_height(p, stmt->expr, depth);
    height = higher(height, stmt_height(p, stmt->body, depth));
    height = higher(height, expr_height(p, stmt->step, depth));
    height = higher(height, stmt_height(p, stmt->otherwise, depth));
    PC_EACH (child, stmt->statements)
        height = higher(height, stmt_height(p, *child, depth));
    return height + 1;
}

static unsigned function_height(struct parser *p, struct routine *routine, struct place at,
                                unsigned depth)
{
    if (routine->last_visit != p->source->visit) {
        routine->last_visit = p->source->visit;
        routine->height = 0;
        pc_define_function(p, routine, at);
        PC_EACH (parameter, routine->function.parameters) {
            complete_targets(p, (*parameter)->type);
            if (!has_keyword(routine->keywords, KEY_KERNEL))
                check_destruction(p, (*parameter)->type, at);
        }
        routine->height = stmt_height(p, routine->function.body, depth);
        if (routine->is_constructor)
            pc_check_movable(p, routine);
    }
    check_height(p, at, depth + routine->height);
    return routine->height;
}

static const char *qualified_name(struct parser *p, const struct entry *entry)
{
    const char *name = entry->key;
    for (const struct scope *scope = entry->scope; scope->parent; scope = scope->parent)
        name = pc_format(p->cx, "%s::%s", scope->name, name);
    return entry->header ? pc_format(p->cx, "%s<...>", name) : name;
}

/* A source read in the wrong language seems to have no kernels. */
static const char *why_none(const struct parser *p)
{
    for (const struct lexeme *word = p->source->first; word->kind != TOKEN_END; word++) {
        if (!is_cuda(p) && spells(word, "__global__"))
            return "none, but looks like CUDA C, and was read as OpenCL C";
        if (is_cuda(p) &&
            (spells(word, "__kernel") || (spells(word, "kernel") && spells(word + 1, "void"))))
            return "none, but looks like OpenCL C; name the file .cl or set its language";
    }
    return "none";
}

[[noreturn]] static void no_such_kernel(struct parser *p)
{
    enum { MAX_LISTED_BYTES = 400 };
    struct text list = {};
    PC_EACH (entry, p->source->kernels) {
        bool is_full = list.length > MAX_LISTED_BYTES;
        pc_appendf(p->cx, &list, "%s%s", list.length ? ", " : "",
                   is_full ? "..." : qualified_name(p, *entry));
        if (is_full)
            break;
    }
    pc_reject(p->cx, (struct place){}, "there is no kernel '%s'; the source has %s",
              p->cx->request->kernel, list.length ? list.chars : why_none(p));
}

struct kernel_name {
    struct name_use use;
    struct routine *model; /* has the parameters, if the name lists them */
};

static void parse_kernel_name(struct parser *p, void *state)
{
    struct kernel_name *name = state;
    struct name_use use = pc_parse_name(p);
    if (sees(p, "(")) {
        name->model = pc_new_routine(p, use.text, use.at);
        pc_parse_parameters(p, name->model);
    }
    if (p->next->kind == TOKEN_END || !use.symbols.count ||
        use.symbols.items[0]->kind == SYMBOL_BROKEN_FUNCTION)
        name->use = use;
}

static struct routine *kernel_for(struct parser *p, const struct symbol *symbol,
                                  const struct name_use *use)
{
    if (symbol->kind == SYMBOL_FUNCTION)
        return has_keyword(symbol->routine->keywords, KEY_KERNEL) && symbol->routine->body &&
                       !use->has_arguments
                   ? symbol->routine
                   : nullptr;
    if (symbol->kind != SYMBOL_FUNCTION_TEMPLATE ||
        !has_keyword(symbol->pattern->entry->keywords, KEY_KERNEL))
        return nullptr;
    return pc_instantiate_function(p, symbol->pattern, use->arguments);
}

/* Why a kernel that the outline saw under this name is not among the candidates. */
[[noreturn]] static void explain_absence(struct parser *p, const struct name_use *use)
{
    PC_EACH (entry, p->source->kernels) {
        if ((*entry)->key != use->text || !use->symbols.count)
            continue;
        if ((*entry)->failure)
            pc_raise(p, (*entry)->failure);
    }
    PC_EACH (symbol, use->symbols) {
        const struct pattern *pattern =
            (*symbol)->kind == SYMBOL_FUNCTION_TEMPLATE ? (*symbol)->pattern : nullptr;
        if (pattern && pattern->mismatch)
            pc_reject(p->cx, pattern->entry->name->at,
                      "'%s' does not give this template the arguments that it needs, as in "
                      "%s<float, 16>: %s",
                      p->cx->request->kernel, use->text, pattern->mismatch->message);
    }
    no_such_kernel(p);
}

/* A kernel's namespace may be left out when no other has a kernel of that name. */
static struct scope *kernel_scope(struct parser *p)
{
    struct scope *only = nullptr;
    PC_EACH (entry, p->source->kernels) {
        if ((*entry)->key != p->next->text || (*entry)->scope->owner)
            continue;
        if (only && only != (*entry)->scope)
            return p->source->global;
        only = (*entry)->scope;
    }
    return only ? only : p->source->global;
}

static struct routine *find_kernel(struct parser *p)
{
    struct kernel_name name = {};
    p->next = p->source->kernel_name;
    p->scope = kernel_scope(p);
    const struct failure *failure = pc_attempt(p, parse_kernel_name, &name);
    if (failure && failure->kind != FAILURE_SYNTAX && strpbrk(p->cx->request->kernel, "<("))
        pc_raise(p, failure);
    struct routine *kernel = nullptr;
    PC_EACH (symbol, name.use.symbols) {
        struct routine *routine = kernel_for(p, *symbol, &name.use);
        if (!routine || (name.model && !pc_same_signature(name.model, routine)))
            continue;
        if (kernel && !pc_same_signature(kernel, routine))
            pc_refuse(p->cx, routine->function.at,
                      "two kernels named '%s'; add the parameters' types, as in %s(float *, int)",
                      name.use.text, p->cx->request->kernel);
        kernel = kernel ? kernel : routine;
    }
    if (!kernel)
        explain_absence(p, &name.use);
    return kernel;
}

static void parse_sizes(struct parser *p, const struct routine *kernel, const struct lexeme *list,
                        unsigned *sizes, size_t count)
{
    if (!list)
        return;
    struct parser inside = pc_detour(p, list, kernel->scope->parent);
    pc_expect(&inside, "(");
    size_t index = 0;
    do
        sizes[index++] = (unsigned)pc_parse_natural(&inside, "a block's size", INT32_MAX);
    while (index < count && take(&inside, ","));
}

static void declare_surroundings(struct parser *p)
{
    struct source *source = p->source;
    p->scope = source->global = pc_new_scope(p, SCOPE_NAMESPACE, nullptr);
    source->global->name = "";
    source->std = pc_new_scope(p, SCOPE_NAMESPACE, source->global);
    source->std->name = pc_name(p->cx, "std");
    if (!is_cuda(p)) {
        pc_declare_opencl_types(p);
        return;
    }
    struct scope *cuda = pc_new_scope(p, SCOPE_NAMESPACE, source->global);
    cuda->name = pc_name(p->cx, "cuda");
    cuda->is_library = source->std->is_library = true;
    pc_add_symbol(p, source->global, SYMBOL_NAMESPACE, cuda->name, source->first)->scope = cuda;
    pc_add_symbol(p, source->global, SYMBOL_NAMESPACE, source->std->name, source->first)->scope =
        source->std;
    pc_add_symbol(p, cuda, SYMBOL_NAMESPACE, source->std->name, source->first)->scope = source->std;
}

struct unit *pc_parse(struct context *cx, const struct tokens *tokens)
{
    enum { WORK_FOR_ANY_SOURCE = 1 << 21, WORK_PER_TOKEN = 16 };
    struct parser parser = {.cx = cx, .source = PC_NEW(cx, struct source)}, *p = &parser;
    p->source->tokens = tokens;
    p->source->work_left = WORK_FOR_ANY_SOURCE + WORK_PER_TOKEN * tokens->list.count;
    pc_read_lexemes(p);
    p->next = p->source->first;
    p->block = pc_stmt(cx, STMT_BLOCK, p->next->at);
    declare_surroundings(p);
    do
        pc_outline_scope(p);
    while (take(p, "}"));

    struct routine *kernel = find_kernel(p);
    do {
        p->source->visit++;
        function_height(p, kernel, kernel->function.at, 0);
    } while (pc_update_dispatchers(p, kernel));
    if (kernel->result->kind != TYPE_VOID)
        pc_reject(cx, kernel->function.at, "a kernel must return void");
    PC_EACH (parameter, kernel->parameters)
        if (is_reference(parameter->type))
            pc_refuse(cx, kernel->function.at, "a kernel's parameter that is a reference");
    struct unit *unit = PC_NEW(cx, struct unit);
    unit->kernel = &kernel->function;
    parse_sizes(p, kernel, kernel->launch_bounds, unit->launch_bounds, 2);
    parse_sizes(p, kernel, kernel->required_block, unit->required_block, 3);
    return unit;
}
