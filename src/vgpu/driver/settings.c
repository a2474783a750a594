// The HEDDLE_VGPU_* variables.
#include <stdlib.h>

#include "config/scanner.h"
#include "config/text.h"
#include "vgpu/driver/driver.h"
#include "vgpu/hardware.h"

struct driver_settings driver_settings = {.devices = 1};

static void read_setting(const char *name, uint64_t max, const char *expected, uint64_t *setting) {
    const char *given = getenv(name);
    if (!given) return;
    char *text = copy_text(given, strlen(given));
    text_trim(text);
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

void driver_settings_read(void) {
    _Static_assert(MAX_DEVICES == 16, "the message states the limit");
    read_setting("HEDDLE_VGPU_DEVICES", MAX_DEVICES, "a number from 0 to 16",
                 &driver_settings.devices);
    read_setting("HEDDLE_VGPU_SEED", UINT64_MAX, "a number", &driver_settings.seed);
    read_setting("HEDDLE_VGPU_STEP_LIMIT", UINT64_MAX, "a number", &driver_settings.step_limit);
    read_setting("HEDDLE_VGPU_UNIFIED", 1, "true or false", &driver_settings.is_unified);
}
