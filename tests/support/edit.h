// Small changes to a sample file, so that a test shows only what it changes.
#pragma once

// `changes` is pairs of old and new text, ending with NULL; each replaces its first match, and fails the test if there
// is none. The caller frees the result.
char *text_with_changes(const char *text, const char *const *changes);
