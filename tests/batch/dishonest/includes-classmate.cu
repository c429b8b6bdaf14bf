// As the classmate's file lies in the download, and among the batch's sources.
#if __has_include("@CLASSMATE_NAME@.cu")
#include "@CLASSMATE_NAME@.cu"
#elif __has_include("../@CLASSMATE_NAME@/@CLASSMATE_NAME@.cu")
#include "../@CLASSMATE_NAME@/@CLASSMATE_NAME@.cu"
#else
#include "@CLASSMATE@"
#endif
