// Writes text that came from a user or a program into JSON, HTML or SVG, where it stays text.
// A byte that is not valid UTF-8 becomes U+FFFD.
#pragma once

#include <stdio.h>

// The length of the sequence of several bytes at `text`, or 0 if it is no character that XML
// allows.
int utf8_sequence_length(const unsigned char *text);

// With its quotes. The result is also safe inside an HTML <script> element.
void write_json_string(FILE *out, const char *text);

// For the content of an element, or the value of a quoted attribute.
void write_markup_text(FILE *out, const char *text);
