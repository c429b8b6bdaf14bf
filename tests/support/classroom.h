// Made-up classes for lab 3, with the row that each student should get. It does not need Check.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *folder; // the class's; absolute, as the other paths are
    const char *out;    // where it will be graded
    const char *lab;    // the lab's folder
    const char *solution;
    int port;            // of a listener on loopback, or 0
    GPtrArray *expected; // char *: "student,score,max_score,status," with * for a score that may be any below 100
} Classroom;

// The classmate whom the dishonest files are after.
#define CLASSMATE "honest"

// A right answer for `number` 0, and after that other styles and block sizes. The caller frees these texts.
char *classroom_right_answer(int number);
// The same with one of a list of mistakes.
char *classroom_faulty_answer(int number);

void classroom_add(const Classroom *room, const char *name, const char *text, const char *row);
// `count` students, of whom one in three made a mistake.
void classroom_add_ordinary(const Classroom *room, int count);
// Archives, folders, links, odd names and files that are not source.
void classroom_add_odd(const Classroom *room);
// The file of this name in tests/batch/dishonest, or with NULL all of them. Add CLASSMATE too.
void classroom_add_dishonest(const Classroom *room, const char *name);

// What is wrong with grades.csv, or NULL. The caller frees it.
char *classroom_check(const Classroom *room);
