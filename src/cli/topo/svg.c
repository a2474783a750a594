// The machine and the threads as a picture: boxes within boxes, down to one square for each CPU.
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/topo/tree.h"
#include "topo/report.h"

// In pixels. The font has a fixed pitch.
enum { LETTER = 7, LINE = 18, GAP = 6, MARGIN = 16, CPU_WIDTH = 32, CPU_HEIGHT = 20 };
enum { HEADER = MARGIN + 3 * LINE + 2 * GAP, LEGEND_STEP = 170, ASPECT = 2 };

static const char style[] =
    "text{font:11px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1f2933}"
    ".title{font-weight:bold}.number{text-anchor:middle}"
    ".thread{font-weight:bold;fill:#14448c}text.used{fill:#fff}"
    "rect{stroke:#9aa5b1}.page{fill:#fff;stroke:none}"
    ".even{fill:#f5f7fa}.odd{fill:#e4e8ee}.idle{fill:#fff}rect.used{fill:#1f5fbf;stroke:#14448c}"
    ".performance{fill:#ffdfae;stroke:#c98a2b}.efficiency{fill:#c9ecd5;stroke:#4c9a68}";

struct point {
    unsigned x, y;
};

struct canvas {
    FILE *out;
    struct cpu_mask *used; // The CPUs on which some bound thread may run.
};

static void draw_box(FILE *out, struct point at, struct point size, const char *class) {
    fprintf(out, "<rect x='%u' y='%u' width='%u' height='%u' rx='3' class='%s'/>\n", at.x, at.y,
            size.x, size.y, class);
}

// `at` is the top left corner of a line. No text of the user's reaches the picture.
static void draw_text(FILE *out, struct point at, const char *class, const char *text) {
    fprintf(out, "<text x='%u' y='%u' class='%s'>%s</text>\n", at.x, at.y + LINE - 4, class, text);
}

static unsigned text_width(const char *text) { return strlen(text) * LETTER; }

// Draws "T0-3" on `canvas` unless that is NULL, and returns its width.
static unsigned lay_out_threads(const struct canvas *canvas, const struct node *node,
                                struct point at) {
    if (!*node->threads) return 0;
    char *text = format_text("T%s", node->threads);
    if (canvas) draw_text(canvas->out, at, "thread", text);
    unsigned width = text_width(text);
    free(text);
    return width;
}

static void draw_cpu(const struct canvas *canvas, const struct cpu *cpu, struct point at) {
    bool used = mask_has(canvas->used, cpu->number);
    char *number = format_text("%u", cpu->number);
    draw_box(canvas->out, at, (struct point){CPU_WIDTH - 2, CPU_HEIGHT}, used ? "used" : "idle");
    at.x += CPU_WIDTH / 2 - 1;
    draw_text(canvas->out, at, used ? "number used" : "number", number);
    free(number);
}

// The lay_out functions return the size of a node, and draw its contents if there is a canvas.
// A core has no room for the caches in its label.
static struct point lay_out_core(const struct canvas *canvas, const struct node *core,
                                 struct point at) {
    const char *name = strrchr(core->label, 'C');
    struct point inside = {at.x + GAP, at.y};
    if (canvas) draw_text(canvas->out, inside, "", name);
    for (unsigned i = 0; canvas && i < core->num_cpus; i++)
        draw_cpu(canvas, &core->cpus[i], (struct point){inside.x + i * CPU_WIDTH, at.y + LINE + 2});
    inside.y += LINE + CPU_HEIGHT + 2;
    unsigned width = max_u64(text_width("Core 000"), (uint64_t)core->num_cpus * CPU_WIDTH - 2);
    width = max_u64(width, lay_out_threads(canvas, core, inside));
    return (struct point){width + 2 * GAP, 2 * LINE + CPU_HEIGHT + GAP};
}

static struct point lay_out(const struct canvas *canvas, const struct node *node, struct point at,
                            unsigned depth);

// The fewest full rows that keep the children from being much wider than they are tall.
static unsigned count_columns(const struct node *node) {
    struct point first = lay_out(NULL, node->children, (struct point){0}, 0);
    for (unsigned rows = 1;; rows++) {
        unsigned columns = (node->num_children + rows - 1) / rows;
        if (columns == 1 || columns * first.x <= ASPECT * (rows + 1) * first.y) return columns;
    }
}

static struct point lay_out_group(const struct canvas *canvas, const struct node *node,
                                  struct point at, unsigned depth) {
    struct point title = {at.x + GAP, at.y + 2}, next = {GAP, LINE + GAP};
    if (canvas) draw_text(canvas->out, title, "", node->label);
    title.x += text_width(node->label) + GAP;
    struct point size = {title.x - at.x + lay_out_threads(canvas, node, title) + GAP, 0};
    unsigned columns = count_columns(node);
    for (unsigned i = 0; i < node->num_children; i++) {
        if (i && i % columns == 0) next = (struct point){GAP, size.y};
        struct point corner = {at.x + next.x, at.y + next.y};
        struct point child = lay_out(canvas, &node->children[i], corner, depth + 1);
        next.x += child.x + GAP;
        size = (struct point){max_u64(size.x, next.x), max_u64(size.y, next.y + child.y + GAP)};
    }
    return size;
}

static struct point lay_out(const struct canvas *canvas, const struct node *node, struct point at,
                            unsigned depth) {
    if (canvas) {
        const char *shade = depth % 2 ? "odd" : "even";
        draw_box(canvas->out, at, lay_out(NULL, node, at, depth),
                 node->num_children ? shade : core_type_name(node->cpus->id[LEVEL_TYPE]));
    }
    return node->num_children ? lay_out_group(canvas, node, at, depth)
                              : lay_out_core(canvas, node, at);
}

static const char *const legend[][2] = {{"performance", "performance core"},
                                        {"efficiency", "efficiency core"},
                                        {"used", "CPU of a thread (T)"}};

static void draw_header(FILE *out, const char *title, const char *summary) {
    draw_text(out, (struct point){MARGIN, MARGIN}, "title", title);
    draw_text(out, (struct point){MARGIN, MARGIN + LINE}, "", summary);
    struct point at = {MARGIN, MARGIN + 2 * LINE + GAP};
    for (unsigned i = 0; i < COUNT_OF(legend); i++, at.x += LEGEND_STEP) {
        draw_box(out, (struct point){at.x, at.y + 4}, (struct point){LINE, LINE - GAP},
                 legend[i][0]);
        draw_text(out, (struct point){at.x + LINE + GAP, at.y}, "", legend[i][1]);
    }
}

void write_svg(FILE *out, const struct preview *preview) {
    const struct machine *machine = &preview->layout->machine;
    struct canvas canvas = {out, machine_empty_mask(machine)};
    for (unsigned i = 0; i < preview->outer.count && preview->policy; i++)
        FOR_EACH_CPU(cpu, preview->outer.threads[i].cpus) mask_add(canvas.used, cpu);
    struct phrase title = report_counts(machine);
    char *summary = preview_summary(preview);
    struct node root = tree_build(preview);

    struct point corner = {MARGIN, HEADER}, page = lay_out(NULL, &root, corner, 0);
    page.x = max_u64(page.x, COUNT_OF(legend) * LEGEND_STEP);
    page.x = max_u64(page.x, max_u64(text_width(title.text), text_width(summary)));
    page = (struct point){page.x + 2 * MARGIN, page.y + HEADER + MARGIN};
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%u' height='%u' viewBox='0 0 %u %u'>\n"
            "<title>%s</title>\n<style>%s</style>\n",
            page.x, page.y, page.x, page.y, title.text, style);
    draw_box(out, (struct point){0}, page, "page");
    draw_header(out, title.text, summary);
    lay_out(&canvas, &root, corner, 0);
    fputs("</svg>\n", out);

    tree_free(&root);
    free(summary);
    free(canvas.used);
}
