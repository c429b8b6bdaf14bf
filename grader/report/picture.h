// The part of an output matrix that a report has room for, and where its blocks meet.
#pragma once

#include "base/result.h"

typedef struct {
    const Picture *picture;
    int top, left, rows, cols;
} PictureView;

// The index of the first cell that is not right, or -1.
int picture_first_fault(const Picture *picture);
int picture_count(const Picture *picture, CellOutcome outcome);

// At most that many rows and columns, around the first fault.
PictureView picture_view(const Picture *picture, int max_rows, int max_cols);
// "rows 16 to 31 of 33", or NULL if the view is the whole. The caller frees it.
char *picture_view_extent(const PictureView *view);

// Rows and columns count from the view's corner. An edge lies between two cells that different blocks wrote; there is
// none outside the view, nor beside a cell with several writers.
int picture_view_index(const PictureView *view, int row, int col);
bool picture_edge_left(const PictureView *view, int row, int col);
bool picture_edge_above(const PictureView *view, int row, int col);
