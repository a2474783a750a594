#include "vgpu/model.h"

#include "config/scanner.h"
#include "vgpu/hardware.h"

static const struct model models[] = {
    {70, 60, 2048, 32, 96, 80, 16},     // V100
    {72, 61, 2048, 32, 96, 8, 32},      // AGX Xavier
    {75, 63, 1024, 16, 64, 40, 16},     // T4
    {80, 70, 2048, 32, 164, 108, 40},   // A100
    {86, 71, 1536, 16, 100, 84, 48},    // A40
    {87, 74, 1536, 16, 164, 16, 32},    // AGX Orin
    {89, 78, 1536, 24, 100, 142, 48},   // L40
    {90, 78, 2048, 32, 228, 132, 80},   // H100
    {100, 86, 2048, 32, 228, 148, 180}, // B200
    {103, 88, 2048, 32, 228, 148, 270}, // B300
    {110, 90, 1536, 24, 228, 20, 128},  // AGX Thor
    {120, 87, 1536, 24, 100, 170, 32},  // RTX 5090
    {121, 88, 1536, 24, 100, 48, 128},  // GB10
};

const struct model *model_of(uint64_t architecture) {
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (models[i].architecture == architecture) return &models[i];
    return NULL;
}

const struct model *model_named(const char *name) {
    struct scanner scanner = {name};
    int number;
    int minor;
    if (scan_prefix(&scanner, "sm")) scan_char(&scanner, '_');
    if (!scan_integer(&scanner, 0, 999, &number)) return NULL;
    if (scan_char(&scanner, '.'))
        number = scan_integer(&scanner, 0, 9, &minor) ? 10 * number + minor : 0;
    return scan_at_end(&scanner) ? model_of(number) : NULL;
}

unsigned teams_per_multiprocessor(const struct model *model, unsigned threads,
                                  uint64_t shared_bytes) {
    uint64_t by_threads = model->threads / align_up(threads, WARP_SIZE);
    uint64_t by_shared =
        model->shared_kib * UINT64_C(1024) / max_u64(shared_bytes + reserved_shared(model), 1);
    return min_u64(model->teams, min_u64(by_threads, by_shared));
}
