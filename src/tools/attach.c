// Starts the tools that the environment asks for.
#include "hooks/hooks.h"

void hooks_attach_tools(void) {}
