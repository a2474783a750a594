// Reading images, for the files of the CUDA back end.
#pragma once

#include "offload/gpu.h"

// Where `text` first stands in the image at or after `from`, or NULL.
const char *image_find(struct image image, const char *from, const char *text);

// The length of the PTX identifier that starts at `from`.
int image_identifier_length(struct image image, const char *from);

bool image_is_elf(struct image image);
