// Names that old tutorials use and that CUDA has dropped. Both compilers read this before a submission.
#pragma once

#ifdef __CUDACC__
#define cudaThreadSynchronize() cudaDeviceSynchronize()
#define cudaThreadExit() cudaDeviceReset()
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(predicate) __ballot_sync(__activemask(), predicate)
#define __all(predicate) __all_sync(__activemask(), predicate)
#define __any(predicate) __any_sync(__activemask(), predicate)
#endif
