// The buffer of a kernel's printf, which is written out when the kernel ends.
#include <stdlib.h>

#include "base/message.h"
#include "vgpu/machine/machine.h"

void keep_printout(struct launch *launch, struct printout printout) {
    struct printed *printed = &launch->printed;
    VECTOR_PUSH(printed->kept, printout);
    printed->room += printout.room;
    while (printed->room > launch->request.printf_limit) {
        struct printout *oldest = &printed->kept.at[printed->oldest++];
        printed->room -= oldest->room;
        printed->lost++;
        free(oldest->text);
    }
    if (printed->oldest <= printed->kept.count / 2) return;
    printed->kept.count -= printed->oldest;
    memmove(printed->kept.at, printed->kept.at + printed->oldest,
            printed->kept.count * sizeof printout);
    printed->oldest = 0;
}

void flush_printouts(struct launch *launch) {
    struct printed *printed = &launch->printed;
    if (!printed->kept.at) return;
    if (printed->lost)
        warn_user("virtual GPU: as on hardware, the first %lu calls of printf in a kernel were "
                  "overwritten in its buffer of %zu bytes",
                  printed->lost, launch->request.printf_limit);
    flockfile(stdout);
    for (size_t i = printed->oldest; i < printed->kept.count; i++) {
        fwrite(printed->kept.at[i].text, 1, printed->kept.at[i].length, stdout);
        free(printed->kept.at[i].text);
    }
    fflush(stdout);
    funlockfile(stdout);
    free(printed->kept.at);
}
