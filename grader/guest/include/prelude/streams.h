// The same for a submission that includes <iostream>, which would otherwise double the time to compile.
#include "plain.h"

#include <iostream>
