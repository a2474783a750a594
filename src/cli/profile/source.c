#include "cli/profile/source.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/escape.h"

// Looks by build id, and then beside the file. libdw's whole search ends by loading a network
// client, which takes longer than all the rest of a report.
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found) {
    bool is_beside = false;
    for (int hidden = 0; link && path && hidden < 2 && !is_beside; hidden++) {
        char *candidate = format_text("%.*s%s%s", (int)(basename(path) - path), path,
                                      hidden ? ".debug/" : "", link);
        is_beside = access(candidate, R_OK) == 0;
        free(candidate);
    }
    return (is_beside ? dwfl_standard_find_debuginfo : dwfl_build_id_find_debuginfo)(
        module, data, name, base, path, link, checksum, found);
}

struct open_file {
    const char *path;
    Dwfl_Module *module; // NULL if it cannot be read.
    struct open_file *next;
};

static Dwfl_Module *open_module(const char *path) {
    static struct open_file *files;
    static Dwfl_Callbacks callbacks;
    if (!*path) return NULL;
    unsetenv("DEBUGINFOD_URLS"); // The report must not wait for a network.
    for (const struct open_file *file = files; file; file = file->next)
        if (strcmp(file->path, path) == 0) return file->module;
    callbacks.find_elf = dwfl_build_id_find_elf;
    callbacks.find_debuginfo = find_debug_file;
    Dwfl *session = dwfl_begin(&callbacks);
    struct open_file *file = allocate_zeroed(1, sizeof *file, "the report");
    *file = (struct open_file){path, dwfl_report_elf(session, path, path, -1, 0, true), files};
    dwfl_report_end(session, NULL, NULL);
    files = file;
    return file->module;
}

// Several rows may share an outlined function's first address. The first has the directive's line.
static Dwarf_Line *first_line_at(Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(unit, &lines, &count)) return NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr at = 0;
        bool begins = false, ends = true;
        dwarf_lineaddr(line, &at);
        if (at != address) continue;
        dwarf_linebeginstatement(line, &begins);
        dwarf_lineendsequence(line, &ends);
        if (begins && !ends) return line;
    }
    return dwarf_getsrc_die(unit, address);
}

static bool set_line(struct source *source, const char *file, uint64_t number) {
    if (!file || number == 0) return false;
    source->identity = format_text("%s:%" PRIu64, file, number);
    source->line = printable(basename(source->identity));
    return true;
}

// A kind of entry in the debugging information, and the attributes that say where it is.
struct scope_kind {
    int tag;
    unsigned file, line;
};
static const struct scope_kind FUNCTION = {DW_TAG_subprogram, DW_AT_decl_file, DW_AT_decl_line};
static const struct scope_kind INLINED_CALL = {DW_TAG_inlined_subroutine, DW_AT_call_file,
                                               DW_AT_call_line};

// The outermost one around the address. It looks everywhere, since GCC describes an outlined
// function inside the one that it came from.
static bool find_scope(Dwarf_Die *parent, int tag, Dwarf_Addr address, Dwarf_Die *scope) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != tag) {
            if (find_scope(&child, tag, address, scope)) return true;
        } else if (dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

static bool set_line_of_scope(struct source *source, Dwarf_Die *unit, struct scope_kind kind,
                              Dwarf_Addr address) {
    Dwarf_Die scope;
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    return find_scope(unit, kind.tag, address, &scope) &&
           !dwarf_formudata(dwarf_attr_integrate(&scope, kind.file, &attribute), &file) &&
           !dwarf_formudata(dwarf_attr_integrate(&scope, kind.line, &attribute), &line) &&
           !dwarf_getsrcfiles(unit, &files, NULL) &&
           set_line(source, dwarf_filesrc(files, file, NULL, NULL), line);
}

static bool is_from_gcc(Dwarf_Die *unit) {
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_producer, &attribute));
    return producer && strncmp(producer, "GNU ", 4) == 0;
}

// clang declares an outlined function at its directive. GCC gives the calls of worksharing
// constructs no line of their own: they have that of the code before them, which may be deep in a
// header, and the line that called that code is in the construct.
static bool find_line_in(struct source *source, Dwarf_Die *unit, Dwarf_Addr address) {
    if (is_from_gcc(unit)
            ? source->is_worksharing && set_line_of_scope(source, unit, INLINED_CALL, address)
            : source->is_entry && set_line_of_scope(source, unit, FUNCTION, address))
        return true;
    Dwarf_Line *line =
        source->is_entry ? first_line_at(unit, address) : dwarf_getsrc_die(unit, address);
    // Code that the optimizer merged has line 0, and the code before it stands in.
    int number = 0;
    while (line && !dwarf_lineno(line, &number) && number == 0)
        line = dwarf_getsrc_die(unit, --address);
    return line && set_line(source, dwarf_linesrc(line, NULL, NULL), number);
}

// Each unit is asked in turn, because clang does not write the index that libdw would look in.
static Dwarf_Die *find_unit(const struct source *source, Dwarf_Addr *address) {
    Dwfl_Module *module = open_module(source->module);
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; module && (unit = dwfl_module_nextcu(module, unit, &bias));) {
        *address = source->address - !source->is_entry - bias;
        if (dwarf_haspc(unit, *address) > 0) return unit;
    }
    return NULL;
}

void source_resolve(struct source *source) {
    if (source->identity) return;
    Dwarf_Addr address;
    Dwarf_Die *unit = find_unit(source, &address);
    if (!unit || !find_line_in(source, unit, address))
        source->identity = format_text("%s %" PRIx64, source->module, source->address);
}

const char *source_inlined_function(const struct source *source) {
    Dwarf_Addr address;
    Dwarf_Die *unit = find_unit(source, &address), scope;
    if (!unit || !find_scope(unit, INLINED_CALL.tag, address, &scope)) return NULL;
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(&scope, DW_AT_name, &attribute));
    return name ? printable(format_text("%.*s", (int)strcspn(name, "<"), name)) : NULL;
}

// NULL if it has none. clang's names for the bodies of tasks say nothing.
static const char *find_symbol(struct source *source) {
    Dwfl_Module *module = open_module(source->module);
    GElf_Sym symbol;
    GElf_Off offset;
    const char *name = module ? dwfl_module_addrinfo(module, source->address - !source->is_entry,
                                                     &offset, &symbol, NULL, NULL, NULL)
                              : NULL;
    if (!name || name[0] == '.' || offset >= symbol.st_size) return NULL;
    source->offset = offset + !source->is_entry;
    return name;
}

// A stripped library has lost the name of an outlined function, but maybe not its caller's.
const struct name *source_name(struct source *source) {
    if (source->name.function) return &source->name;
    const char *symbol = find_symbol(source);
    if (!symbol && source->caller) {
        source->name = *source_name(source->caller);
        source->offset = source->caller->offset;
    } else {
        char *text = printable(symbol ?: "");
        source->name = name_of_symbol(text);
        free(text);
    }
    return &source->name;
}

const char *source_module(const struct source *source) {
    return printable(basename(source->module));
}

const char *source_address(const struct source *source) {
    if (!*source->module && !source->address) return "elsewhere";
    return format_text("%s%s0x%" PRIx64, source_module(source), *source->module ? "+" : "",
                       source->address);
}

const char *source_label(struct source *source) {
    source_resolve(source);
    if (source->line) return source->line;
    return *source_name(source)->function ? source->name.function : source_address(source);
}

static int compare_sources(const void *one, const void *other) {
    const struct source *a = one, *b = other;
    if (a->address != b->address) return a->address < b->address ? -1 : 1;
    return a->is_entry != b->is_entry ? a->is_entry - b->is_entry : strcmp(a->module, b->module);
}

struct source *source_at(const char *module, uint64_t address, bool is_entry) {
    static void *sources;
    struct source key = {.module = module, .address = address, .is_entry = is_entry};
    struct source **known = tfind(&key, &sources, compare_sources);
    if (known) return *known;
    struct source *source = allocate_zeroed(1, sizeof *source, "the report");
    *source = key;
    source->module = format_text("%s", module);
    if (!tsearch(source, &sources, compare_sources)) fatal("out of memory for the report");
    return source;
}

char *printable(const char *text) {
    char *copy = format_text("%s", text);
    for (unsigned char *at = (unsigned char *)copy; *at;) {
        bool is_control = *at < ' ' || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0);
        int length = is_control ? 0 : *at < 0x80 ? 1 : utf8_sequence_length(at);
        if (!length) *at = '?';
        at += length ?: 1;
    }
    return copy;
}
