// What Heddle's clang plugin tells the device linker.
#pragma once

// Starts the annotation of a local whose alignment was asked for. The alignment follows in decimal.
#define ALIGNMENT_ANNOTATION "heddle.align="
