// Opens a secret URL in the user's browser. Every user of a machine can read the arguments of its processes,
// so the browser is given a private file that leads on to the URL.
#pragma once

#include <stdbool.h>

// False on a server, where the URL has to go through a tunnel.
bool browser_is_at_hand(void);
// Runs $BROWSER, or else xdg-open or on macOS open, and does not wait for it. Returns the path of the private
// file, or NULL if no browser could be started.
char *browser_open(const char *url);
// Deletes that file and releases its path. Accepts NULL.
void browser_remove_file(char *path);
