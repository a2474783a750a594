#pragma once

// When set, a thread that asks the kernel to bind it runs this, and stays where it is.
extern void (*_Atomic instead_of_binding)(void);
