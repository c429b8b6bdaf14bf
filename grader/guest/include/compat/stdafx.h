// Visual Studio's precompiled header, which students rarely hand in.
#include <stdio.h>
