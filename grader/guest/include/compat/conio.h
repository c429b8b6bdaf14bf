// Windows tutorials wait for a key so that their window stays open. Nobody is there to press one.
#pragma once

static inline int _getch(void)
{
    return '\n';
}
static inline int getch(void)
{
    return '\n';
}
static inline void clrscr(void)
{
}
