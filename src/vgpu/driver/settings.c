// The HEDDLE_VGPU_* variables.
#include <stdlib.h>

#include "config/scanner.h"
#include "config/text.h"
#include "vgpu/driver/driver.h"
#include "vgpu/hardware.h"

// Unless it is asked for at full size, the device is small: programs size their launches by it.
enum { DEFAULT_ARCHITECTURE = 90, FEW_MULTIPROCESSORS = 4, LITTLE_MEMORY_GIB = 8 };

struct driver_settings driver_settings = {.devices = 1};

// For the caller to free; empty if the variable is not set.
static char *setting_text(const char *name) {
    const char *given = getenv(name);
    char *text = given ? copy_text(given, strlen(given)) : copy_text("", 0);
    text_trim(text);
    return text;
}

static void read_setting(const char *name, uint64_t max, const char *expected, uint64_t *setting) {
    char *text = setting_text(name);
    struct scanner scanner = {text};
    int truth = 0;
    bool is_word = max == 1 && scan_keyword(&scanner, truths, &truth);
    uint64_t value = truth;
    if ((is_word || scan_number(&scanner, &value)) && scan_at_end(&scanner) && value <= max)
        *setting = value;
    else if (*text)
        warn_bad_setting(name, text, NULL, expected);
    free(text);
}

static void read_model(struct model *model) {
    char *text = setting_text("HEDDLE_VGPU_ARCH");
    const struct model *named = model_named(text);
    if (!named && *text) warn_bad_setting("HEDDLE_VGPU_ARCH", text, NULL, MODEL_NAMES);
    free(text);
    *model = *(named ? named : model_of(DEFAULT_ARCHITECTURE));
    uint64_t is_full_size = false;
    read_setting("HEDDLE_VGPU_FULL_SIZE", 1, "true or false", &is_full_size);
    if (is_full_size) return;
    model->multiprocessors = FEW_MULTIPROCESSORS;
    model->memory_gib = LITTLE_MEMORY_GIB;
}

void driver_settings_read(void) {
    _Static_assert(MAX_DEVICES == 16, "the message states the limit");
    read_setting("HEDDLE_VGPU_DEVICES", MAX_DEVICES, "a number from 0 to 16",
                 &driver_settings.devices);
    read_setting("HEDDLE_VGPU_SEED", UINT64_MAX, "a number", &driver_settings.seed);
    read_setting("HEDDLE_VGPU_STEP_LIMIT", UINT64_MAX, "a number", &driver_settings.step_limit);
    read_setting("HEDDLE_VGPU_UNIFIED", 1, "true or false", &driver_settings.is_unified);
    read_model(&driver_settings.model);
}
