// The checker behind `heddle run --check`: it reports the misuse of constructs, locks and events.
#pragma once

// Starts to listen, if the settings ask for it.
void check_attach(void);
