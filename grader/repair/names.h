// The variables and constants that a file declares, sorted roughly by what they are for, so that a repair tries only
// replacements that could compile and could have been meant. It is a guess from tokens; the compiler has the last word.
#pragma once

#include "diagnose/syntax.h"

typedef enum { NAME_INTEGER, NAME_REAL, NAME_POINTER, NAME_DIM3, NAME_OTHER } NameKind;

// Of an integer. A helper's parameter may be either.
typedef enum { ROLE_SIZE = 1, ROLE_INDEX = 2, ROLE_EITHER = ROLE_SIZE | ROLE_INDEX } NameRole;

// What an index is computed from.
enum { FROM_THREAD = 1, FROM_BLOCK = 2, FROM_LOOP = 4 };
// Which `threadIdx` it follows; z counts as y. On the host, the outermost loop counts as y and the next as x.
enum { ALONG_X = 1, ALONG_Y = 2 };

typedef struct {
    const char *text;
    const char *type; // its last word, such as "float"; NULL for a macro
    NameKind kind;
    NameRole role;
    unsigned origins, axes;
    int uses;
    int token; // that declares it
    Span scope;
    Span value;                 // its initialiser; may be empty
    int rank;                   // how many stars and subscripts its declaration has
    bool is_const, is_constant; // the second: usable as an array's size
    bool is_member, is_parameter, is_loop_counter, is_vector, is_unsigned;
    bool is_bytes; // an integer that is made with `sizeof`
} Name;

// One file, with what the proposals need to know about it.
typedef struct {
    Code *code;
    GArray *names;   // Name, in order of declaration
    bool *on_device; // for each token: it is in the body of a kernel or a __device__ function
    float *focus;    // for each token: how much suspicion falls on it, up to about 1
} Listing;

Listing *listing_new(const Submission *submission, int file);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

#define FOR_EACH_NAME(name, listing)                                          \
    for (const Name *name = (const Name *)(listing)->names->data,             \
                    *end_##name = name ? name + (listing)->names->len : NULL; \
         name != end_##name; name++)

// What the identifier at a token names, or NULL.
const Name *listing_name_at(const Listing *listing, int token);
// Whether writing `name` at a token would mean this declaration.
bool listing_sees(const Listing *listing, const Name *name, int token);
// `threadIdx`, `blockIdx`, `blockDim` or `gridDim`, followed by an axis.
bool listing_is_builtin(const Listing *listing, int token);

// Whether a token is in a host statement that reads an array's element, as a CPU's check or a transposition does; or in
// the head of a loop that sums such elements.
bool listing_is_host_arithmetic(const Listing *listing, int token);
// Whether it is in the value of a pointer or an index that a launch or a copy is then given.
bool listing_is_device_offset(const Listing *listing, int token);
// Whether two names look meant for the same data, as `d_a`, `hA` and `a` do.
bool names_are_kin(const char *first, const char *second);

// Whether it is inside a launch's `<<<>>>` or a `dim3`.
bool listing_shapes_launch(const Listing *listing, int token);
// Whether a `[` is in an array's declaration.
bool listing_is_extent(const Listing *listing, int open);
bool listing_counts_bytes(const Listing *listing, Span span);

// The FROM_ bits of a stretch of code, and its ALONG_ bits.
unsigned listing_origins(const Listing *listing, Span span);
unsigned listing_axes(const Listing *listing, Span span);

// focus.c. Suspects a place, and less so whatever it is computed from or guarded by.
void listing_suspect(Listing *listing, Location at, int length, float weight);
void listing_suspect_only(Listing *listing, Span span, float weight);
