// An instructor's scratch folder: a quick copy of lab 3 in lab/, with a hidden case, and a class in class/.
#pragma once

#include "sandbox/sandbox.h"
#include "support/classroom.h"
#include "support/cli.h"

#define HIDDEN_SIZE "4177"

// BATCH("--seed", "1") grades class/ into out/.
#define BATCH(...) CUGRADE("batch", "./lab", "class", "--out", "out", ##__VA_ARGS__)

// It lasts as long as the test.
Classroom *course_start(void);
// For the commands that follow. False if that kind does not work here.
bool course_confine_by(Confinement kind);
// Fails the test unless out/grades.csv has exactly the rows that the class should get.
void course_assert_rows(void);
// Replaces the first `old` in a file of the scratch folder.
void course_edit(const char *name, const char *old, const char *new);
