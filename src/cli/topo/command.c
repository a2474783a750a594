// `heddle topo`: the machine, and where each thread would go.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/topo/preview.h"

static void save_picture(const char *path, const struct preview *preview) {
    FILE *file = fopen(path, "w");
    if (file) write_svg(file, preview);
    if (!file || ferror(file) || fclose(file)) fatal("cannot write %s: %s", path, strerror(errno));
}

static int topo_main(int argc, char **argv) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"svg", required_argument, NULL, 's'}, END_OF_OPTIONS};
    bool json = false;
    const char *picture = NULL;
    for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
        if (option == 'j') json = true;
        if (option == 's') picture = optarg;
    }
    if (optind < argc) usage_error("unexpected argument '%s'", argv[optind]);

    static struct preview preview; // Like the layout, it lasts as long as the process.
    preview = preview_build();
    // hwloc silently turns to the running system when it cannot read a description.
    if (machine_is_described() && !preview.layout->machine.foreign && !getenv("HWLOC_THISSYSTEM"))
        fatal("hwloc cannot read the machine in %s",
              getenv("HWLOC_SYNTHETIC") ? "HWLOC_SYNTHETIC" : "HWLOC_XMLFILE");
    if (picture) save_picture(picture, &preview);
    (json ? write_json : write_text)(stdout, &preview);
    return EXIT_SUCCESS;
}

const struct command topo_command = {
    .name = "topo",
    .summary = "Show the machine, and where each thread would go",
    .help = "usage: heddle topo [--json] [--svg FILE]\n\n"
            "Draws the CPUs that this process may use, marks the kinds of cores, and shows where\n"
            "the threads of a parallel region would go. It reads the settings that a program\n"
            "would: OMP_PLACES, OMP_PROC_BIND, OMP_NUM_THREADS, KMP_AFFINITY, KMP_HW_SUBSET and\n"
            "GOMP_CPU_AFFINITY. HWLOC_XMLFILE or HWLOC_SYNTHETIC describes another machine.\n\n"
            "Options:\n"
            "  --json      print JSON in place of the tree\n"
            "  --svg FILE  also write a picture to FILE\n\n"
            "Examples:\n"
            "  OMP_PLACES=cores OMP_PROC_BIND=spread OMP_NUM_THREADS=4 heddle topo\n"
            "  HWLOC_SYNTHETIC='package:2 core:4 pu:2' heddle topo --svg node.svg\n",
    .main = topo_main,
};
