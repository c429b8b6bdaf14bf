// Cells that several threads have written at once. One of those threads may read such a cell back: any write that it
// could race with also races with its own, which is reported, and is harmless if the values agree.
#pragma once

#include "engine/observer.h"

typedef struct Chorus Chorus;

// Notes a write, if all its lanes have one address. `*chorus` starts as NULL, and serves one object.
void chorus_add(Chorus **chorus, const Moment *now, const Access *write);
// Whether all the lanes of a read took part in such a write to its cell, since the latest barrier.
bool chorus_covers(const Chorus *chorus, const Moment *now, const Access *read);
void chorus_free(Chorus *chorus);
