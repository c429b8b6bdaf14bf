#pragma once

// Defines `name` as the text of a file of the source tree. mk/report.mk lists which object depends on which file.
#define EMBED_TEXT(name, path)                                                              \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))
