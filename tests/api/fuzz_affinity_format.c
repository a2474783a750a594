// A libFuzzer target: any format expands safely, and a short buffer gets the start of the whole.
#include "core/affinity_format.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct affinity_facts facts = {.ancestor_tnum = -1,
                                         .process_id = INT32_MIN,
                                         .native_thread_id = "0x1f",
                                         .host = "host",
                                         .thread_affinity = ""};
    struct text_view format = {(const char *)data, size};
    size_t length = affinity_expand(NULL, 0, format, &facts);
    if (length > 1 << 16) return 0; // Wide fields would only take time.
    char *whole = malloc(length), *half = malloc(length / 2);
    if (affinity_expand(whole, length, format, &facts) != length ||
        affinity_expand(half, length / 2, format, &facts) != length ||
        memcmp(whole, half, length / 2) != 0 || length > size * MAX_FIELD_WIDTH)
        abort();
    free(whole);
    free(half);
    return 0;
}
