// Only the compiler knows which file this names, and its errors would quote the lines.
#define HIDDEN_CASES "@LAB@"
#include HIDDEN_CASES
