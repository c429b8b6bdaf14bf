// Tells a name that is real CUDA, which we lack, from a misspelling, which is the student's to fix.
#include "compile/explain.h"

#include "base/code.h"

enum { WORD_LIMIT = 64 };

typedef struct {
    const char *patterns, *meaning; // the patterns are globs, separated by spaces
} NameGroup;

static const NameGroup LACKING_HEADERS[] = {
    {"cublas*.h nvblas.h", "cuBLAS"},
    {"cufft*.h", "cuFFT"},
    {"curand*.h", "cuRAND"},
    {"cusparse*.h", "cuSPARSE"},
    {"cusolver*.h", "cuSOLVER"},
    {"cudnn*.h", "cuDNN"},
    {"nccl*", "NCCL"},
    {"npp*.h", "NPP"},
    {"nvml.h", "NVML"},
    {"nvrtc.h nvJitLink.h", "run-time compilation (NVRTC)"},
    {"nvToolsExt*.h nvtx3/*", "NVTX"},
    {"thrust/*", "Thrust"},
    {"cub/*", "CUB"},
    {"cuda/* nv/*", "libcu++"},
    {"cutlass/* cute/*", "CUTLASS"},
    {"mma.h", "tensor cores (WMMA)"},
    {"cuda_bf16.h cuda_fp8.h cuda_fp6.h cuda_fp4.h", "bfloat16 and narrower floating-point types"},
    {"cuda_pipeline*.h cuda_awbarrier*.h cooperative_groups/memcpy_async.h", "asynchronous copies and barriers"},
    {"cuda_gl_interop.h cuda_*_interop.h cudaEGL*.h cudaGL*.h cudaVDPAU*.h GL/* GLFW/* SDL*", "graphics"},
    {"texture_*.h surface_*.h cuda_texture_types.h channel_descriptor.h", "textures and surfaces"},
    {"cuda_occupancy.h cupti*.h cudaProfiler*.h cudaTypedefs.h cuda_stdint.h cudalibxt.h "
     "nvperf_*.h nvvm.h nvfunctional crt/* library_types.h",
     "the CUDA Toolkit's own headers"},
    {"opencv*", "OpenCV"},
    {"mpi.h", "MPI"},

    {"torch/* ATen/*", "PyTorch"},
};

// Libraries that a machine may have. Those that are headers alone then work.
static const NameGroup OTHER_HEADERS[] = {
    {"cutensor* cufile.h cudss.h nvjpeg*.h nvshmem*.h nvcomp* optix*.h NvInfer*.h", "NVIDIA's other libraries"},
    {"EGL/* GLES*/* glad/* glm/* vulkan/* X11/* SFML/*", "graphics"},
    {"boost/*", "Boost"},
    {"Eigen/* eigen3/*", "Eigen"},
    {"gtest/* gmock/* catch2/* benchmark/* nvbench/*", "test and benchmark frameworks"},
    {"png.h jpeglib.h tiffio.h FreeImage.h Magick++.h", "image libraries"},
    {"cblas.h lapacke.h mkl*.h fftw3.h gsl/* hdf5.h netcdf.h", "the host's numerical libraries"},
    {"Python.h pybind11/* mex.h", "extension modules"},
    {"CL/* OpenCL/* hip/* sycl/* openacc.h", "other GPU interfaces"},
};

static const NameGroup LACKING_NAMES[] = {
    {"cublas* CUBLAS_*", "cuBLAS"},
    {"cufft* CUFFT_*", "cuFFT"},
    {"curand* CURAND_*", "cuRAND"},
    {"cusparse*", "cuSPARSE"},
    {"cusolver*", "cuSOLVER"},
    {"cudnn*", "cuDNN"},
    {"nvrtc*", "run-time compilation (NVRTC)"},
    {"omp_*", "this part of OpenMP"},
    {"__h*2* __half2* __h*_sat __h*_rn __*2half* __hcmadd __hfma_relu __hm??_nan h*tanh_approx",
     "this half-precision function"},
    {"CUDART_*", "this constant"},
    {"texture tex1D* tex2D* tex3D* texCubemap* surface surf1D* surf2D* surf3D* surfCubemap* cuda*Texture* "
     "cuda*Surface* cudaArray* "
     "cudaMallocArray cudaChannelFormat* cudaCreateChannelDesc cudaResourceDesc cudaReadMode*",
     "textures and surfaces"},
    {"cudaGraphics* cudaGL*", "graphics"},
    {"cudaGraph* cudaStream*Capture*", "CUDA graphs"},
    {"nvcuda wmma", "tensor cores (WMMA)"},
    {"cuInit cuDevice* cuCtx* cuMem* cuModule* cuLaunch* cuStream* cuEvent* cuGetError* cuDriver* CUresult CUdevice* "
     "CUcontext CUmodule "
     "CUfunction CUstream CU_* CUDA_SUCCESS CUDA_ERROR_*",
     "the driver API"},
    {"this_multi_grid multi_grid_group this_cluster cluster_group __cluster_dims__ "
     "cudaLaunchCooperativeKernelMultiDevice",
     "cooperative groups beyond a grid"},
    {"memcpy_async *clusive_scan_update invoke_one* reduce_*_async match_all "
     "match_any barrier_arrive barrier_wait block_tile_memory",
     "this part of cooperative groups"},
    {"__nv_bfloat16* __nv_fp8*", "bfloat16 and narrower floating-point types"},
    {"__v*2 __v*4 __vi* __dp2a* __reduce_*_sync __pipeline_* __fns __brkpt __prof_trigger __pm? __isConstant "
     "__isGridConstant __cvta_* __barrier_sync* __fmaf_ieee_* __?Atomic* __*llAtomic* __nv_* __nvvm_* __maxnreg__ "
     "cyl_bessel_i*",
     "this device intrinsic"},
};

static const char *const LACKING_RUNTIME[] = {
#define LACKING(pattern) pattern,
#include "guest/lacking.def"
#undef LACKING
};

static const NameGroup STANDARD_NAMES[] = {
    {"cout cerr cin endl", "iostream"},
    {"vector", "vector"},
    {"string to_string", "string"},
    {"setw setprecision setfill", "iomanip"},
    {"ifstream ofstream", "fstream"},
    {"chrono", "chrono"},
    {"unique_ptr make_unique shared_ptr", "memory"},
    {"sort fill generate", "algorithm"},
    {"accumulate iota", "numeric"},
    {"FLT_* DBL_*", "float.h"},
    {"int??_t uint??_t uint8_t", "stdint.h"},
    {"half __half half2 __half2", "cuda_fp16.h"},
    {"cooperative_groups", "cooperative_groups.h"},
    {"gettimeofday", "sys/time.h"},
};

// Names that our headers build with macros, or that come from the compiler or the C library.
static const char COMMON_NAMES[] =
    "threadIdx blockIdx blockDim gridDim warpSize dim3 __syncthreads __syncwarp __global__ __device__ "
    "__host__ __shared__ __constant__ __managed__ __restrict__ atomicAdd atomicSub atomicMin atomicMax "
    "atomicExch atomicCAS atomicInc __shfl_sync __shfl_down_sync __shfl_up_sync __shfl_xor_sync "
    "__ballot_sync printf malloc calloc free memcpy memset sizeof return float double const unsigned size_t ";

static const char *look_up(const NameGroup *groups, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        g_auto(GStrv) patterns = g_strsplit(groups[i].patterns, " ", -1);
        for (char **pattern = patterns; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, name)) return groups[i].meaning;
    }
    return NULL;
}

const char *names_lacking_header(const char *header)
{
    return look_up(LACKING_HEADERS, G_N_ELEMENTS(LACKING_HEADERS), header);
}

const char *names_library_of(const char *header)
{
    return names_lacking_header(header) ?: look_up(OTHER_HEADERS, G_N_ELEMENTS(OTHER_HEADERS), header);
}

const char *names_lacking_feature(const char *word)
{
    const char *feature = look_up(LACKING_NAMES, G_N_ELEMENTS(LACKING_NAMES), word);
    for (size_t i = 0; !feature && i < G_N_ELEMENTS(LACKING_RUNTIME); i++)
        if (g_pattern_match_simple(LACKING_RUNTIME[i], word)) feature = "this part of the runtime API";
    return feature;
}

const char *names_header_for(const char *word)
{
    return look_up(STANDARD_NAMES, G_N_ELEMENTS(STANDARD_NAMES), word);
}

Location names_find(const Submission *submission, const char *word)
{
    for (int file = 0; file < (int)submission->sources->len; file++) {
        g_autofree char *mask = code_mask(submission_source(submission, file)->text);
        const char *at = code_find_word(mask, mask, word);
        if (at) return code_location(mask, at, file);
    }
    return (Location){0};
}

Location names_find_dropped_property(const Submission *submission, const char **name)
{
    static const char *const dropped[] = {
#define CUGRADE_PROPERTY(type, field, extent, attribute, is_kept, ...) (is_kept) ? NULL : #field,
#include "guest/include/cudart/properties.def"
#undef CUGRADE_PROPERTY
    };
    if (!names_find(submission, "cudaDeviceProp").line) return (Location){0};
    for (int file = 0; file < (int)submission->sources->len; file++) {
        g_autofree char *mask = code_mask(submission_source(submission, file)->text);
        for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++) {
            for (const char *at = mask; dropped[i] && (at = code_find_word(mask, at, dropped[i])); at++) {
                if (at == mask || !strchr(".>", at[-1])) continue;
                if (name) *name = dropped[i];
                return code_location(mask, at, file);
            }
        }
    }
    return (Location){0};
}

// Found in the text, because nvcc quietly gives each file a variable of its own.
char *names_extern_variable(const Submission *submission)
{
    static const char declaration[] =
        "(?:extern\\s+(?:const\\s+)?__(?:device|constant|managed)__|"
        "__(?:device|constant|managed)__\\s+extern)(?!\\s*__shared__)[^;(\\[]*\\b(\\w+)\\s*[;\\[]";
    char *name = NULL;
    for (int file = 0; !name && file < (int)submission->sources->len; file++) {
        g_autofree char *mask = code_mask(submission_source(submission, file)->text);
        name = message_capture(declaration, mask);
    }
    return name;
}

// Edits that turn `a` into `b`, whatever their case. A swap of neighbours counts as one.
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[WORD_LIMIT + 1][WORD_LIMIT + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            cost[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            int changed = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            cost[i][j] = MIN(changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

char *names_closest(const char *word, const char *text)
{
    int length = (int)strlen(word), best = MIN(length / 4, 3) + 1;
    char *closest = NULL;
    for (const char *at = text, *end; *at && length <= WORD_LIMIT; at = end + (end == at)) {
        for (end = at; code_is_word_byte(*end);) end++;
        int other = (int)(end - at);
        if (other == 0 || other > WORD_LIMIT || abs(other - length) >= best || g_ascii_isdigit(*at)) continue;
        int distance = edit_distance(word, length, at, other);
        if (distance >= best || (other == length && strncmp(word, at, (size_t)length) == 0)) continue;
        best = distance;
        g_free(closest);
        closest = g_strndup(at, (size_t)other);
    }
    return closest;
}

char *names_suggest(const Build *build, const char *word)
{
    g_autoptr(GString) known = g_string_new(COMMON_NAMES);
    g_autofree char *path = g_build_filename(build->toolchain->include, "cuda_runtime_api.h", NULL);
    g_autofree char *api = NULL;
    if (g_ascii_strncasecmp(word, "cu", 2) == 0 && g_file_get_contents(path, &api, NULL, NULL)) {
        g_autofree char *mask = code_mask(api);
        g_string_append(known, mask);
    }
    for (guint i = 0; i < build->submission->sources->len; i++) {
        g_autofree char *mask = code_mask(submission_source(build->submission, (int)i)->text);
        g_string_append(known, mask);
    }
    return names_closest(word, known->str);
}
