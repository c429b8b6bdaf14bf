// Single key presses from a terminal. Its settings are put back when the process ends, by a signal too.
#pragma once

enum { KEY_NONE = -1, KEY_REDRAW = -2, KEY_END = -3 };

// Both do nothing unless standard input is a terminal.
void keyboard_open(void);
void keyboard_close(void);

// A key in lower case, KEY_NONE after `milliseconds` (never, if negative), KEY_REDRAW when the window has changed, or
// KEY_END when there is no more input.
int keyboard_read(int milliseconds);
