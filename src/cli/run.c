// `heddle run`: runs an existing program on Heddle.
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/installed.h"
#include "cli/launch.h"
#include "vgpu/model.h"

enum {
    OPTION_CHECK = 256,
    OPTION_VIRTUAL_GPU,
    OPTION_SEED,
    OPTION_DEVICES,
    OPTION_STEP_LIMIT,
    OPTION_ARCH,
    OPTION_FULL_SIZE,
    OPTION_UNIFIED_MEMORY,
};

static const struct option options[] = {
    {"check", no_argument, NULL, OPTION_CHECK},
    {"virtual-gpu", no_argument, NULL, OPTION_VIRTUAL_GPU},
    {"seed", required_argument, NULL, OPTION_SEED},
    {"devices", required_argument, NULL, OPTION_DEVICES},
    {"step-limit", required_argument, NULL, OPTION_STEP_LIMIT},
    {"arch", required_argument, NULL, OPTION_ARCH},
    {"full-size", no_argument, NULL, OPTION_FULL_SIZE},
    {"unified-memory", no_argument, NULL, OPTION_UNIFIED_MEMORY},
    END_OF_OPTIONS,
};

// The options that tune the virtual GPU. Each hands its argument, or "true", on in a variable.
static const struct gpu_option {
    const char *name;
    const char *variable;
    uint64_t most; // 0 unless the argument is a number.
} gpu_options[] = {
    {"--seed", "HEDDLE_VGPU_SEED", UINT64_MAX},
    {"--devices", "HEDDLE_VGPU_DEVICES", 16},
    {"--step-limit", "HEDDLE_VGPU_STEP_LIMIT", UINT64_MAX},
    {"--arch", "HEDDLE_VGPU_ARCH", 0},
    {"--full-size", "HEDDLE_VGPU_FULL_SIZE", 0},
    {"--unified-memory", "HEDDLE_VGPU_UNIFIED", 0},
};

static void check_number(const struct gpu_option *option, const char *text) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || errno || number > option->most)
        usage_error("%s takes a whole number from 0 to %" PRIu64 ", not '%s'", option->name,
                    option->most, text);
}

static void set_gpu_option(const struct gpu_option *option, const char *text) {
    if (text && option->most)
        check_number(option, text);
    else if (text && !model_named(text))
        usage_error("%s takes " MODEL_NAMES ", not '%s'", option->name, text);
    set_variable(option->variable, text ? text : "true");
}

static int run_main(int argc, char **argv) {
    bool virtual_gpu = false;
    const struct gpu_option *gpu_option = NULL;
    for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
        if (option == OPTION_CHECK) {
            set_variable("KMP_CONSISTENCY_CHECK", "all");
        } else if (option == OPTION_VIRTUAL_GPU) {
            virtual_gpu = true;
        } else {
            gpu_option = &gpu_options[option - OPTION_SEED];
            set_gpu_option(gpu_option, optarg);
        }
    }
    if (gpu_option && !virtual_gpu) usage_error("%s needs --virtual-gpu", gpu_option->name);
    if (optind == argc) usage_error("no program to run");
    if (virtual_gpu)
        prepend_to_variable(
            "LD_LIBRARY_PATH",
            installed_require("lib/heddle/vgpu", "the virtual GPU is not installed"));
    launch_on_heddle(argv + optind);
}

const struct command run_command = {
    .name = "run",
    .summary = "Run an existing OpenMP program on Heddle",
    .help = "usage: heddle run [OPTION...] [--] PROGRAM [ARGUMENT...]\n\n"
            "Runs PROGRAM, and all that it starts, on Heddle in place of libgomp or libomp.\n"
            "Arguments, signals and the exit status pass through.\n\n"
            "Options:\n"
            "  --check           report misuse of barriers, worksharing, locks and tasks\n"
            "  --virtual-gpu     run target regions on the virtual GPU, which checks each access\n"
            "  --seed N          virtual GPU: schedule its threads at random, from this seed\n"
            "  --devices N       virtual GPU: show this many devices\n"
            "  --step-limit N    virtual GPU: stop a kernel after this many instructions\n"
            "  --arch sm_N       virtual GPU: play this GPU, from sm_70 to sm_121 (sm_90)\n"
            "  --full-size       virtual GPU: have all of that GPU's multiprocessors and memory\n"
            "  --unified-memory  virtual GPU: let kernels use any host memory\n\n"
            "Examples:\n"
            "  heddle run -- ./solver input.dat\n"
            "  OMP_NUM_THREADS=4 heddle run -- python train.py\n"
            "  heddle run --check -- ./solver\n"
            "  heddle run --virtual-gpu --seed 7 -- ./saxpy\n",
    .main = run_main,
};
