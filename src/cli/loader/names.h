// What a library is, by its name. Nothing here calls the C library, which may not have started.
#pragma once

enum library_kind {
    LIBRARY_ORDINARY,
    LIBRARY_RUNTIME, // libgomp, libomp or libiomp5.
    LIBRARY_RIVAL,   // A runtime that defines some of Heddle's names, but has an ABI of its own.
};

// `path` is a file's name or its path.
enum library_kind library_kind(const char *path);
