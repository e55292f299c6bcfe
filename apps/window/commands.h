// Everything that the user can ask of the window, described once. The actions, their keys, their buttons
// and the shortcuts sheet all come from this table.
#pragma once

#include "window/window.h"

typedef struct command command;
struct command {
    const char *name; // of the action, without "win."
    const char *group, *label;
    const char *keys; // accelerators with spaces between them, the usual one first; or NULL
    void (*run)(window *owner, const command *self);
    bool (*enabled)(const window *owner, const command *self); // NULL means always
    bool (*checked)(const window *owner, const command *self); // NULL unless it is a switch
    int number;                                                // for `run`
};

// In the order of the shortcuts sheet. Ends with an entry whose name is NULL.
const command *commands(void);

// The first of its accelerators as a user reads it, such as "Ctrl+O"; or NULL. Free it with g_free.
char *command_usual_key(const command *self);
