// Ctrl-C and SIGTERM, for work that has something to save first.
#pragma once

#include <stdbool.h>

// From now on the first is only noted, and the second ends the program.
void interrupt_catch(void);
bool interrupt_came(void);

// Ends the program as the signal that came would have, so that a script around it stops too.
void interrupt_obey(void);
