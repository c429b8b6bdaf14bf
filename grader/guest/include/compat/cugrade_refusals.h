// What the declarations that clang refuses are respelled with.
#pragma once

template <class T> struct cugrade_raw {
    struct type {
        alignas(T) char bytes[sizeof(T)];
    };
};
template <class T, __SIZE_TYPE__ count> struct cugrade_raw<T[count]> {
    typedef typename cugrade_raw<T>::type type[count];
};

#define CUGRADE_RAW_SHARED(layout, name)                                    \
    decltype(layout::name) *cugrade_raw_##name;                             \
    {                                                                       \
        __shared__ typename cugrade_raw<decltype(layout::name)>::type name; \
        cugrade_raw_##name = (decltype(layout::name) *)&name;               \
    }                                                                       \
    auto &name = *cugrade_raw_##name

#ifdef __CUDA_ARCH__
#define CUGRADE_ONLY_IF_CALLED inline
#else
#define CUGRADE_ONLY_IF_CALLED
#endif

template <class T> struct cugrade_same {
    typedef T type;
};

static inline decltype(nullptr) cugrade_clear(void *array, __SIZE_TYPE__ size)
{
    __builtin_memset(array, 0, size);
    return nullptr;
}

template <class T> decltype(nullptr) cugrade_fill(T *array, __SIZE_TYPE__ size)
{
    for (__SIZE_TYPE__ i = 0; i < size / sizeof(T); i++) array[i] = T();
    return nullptr;
}

template <class T, __SIZE_TYPE__ count>
decltype(nullptr) cugrade_fill(T *array, __SIZE_TYPE__ size, const typename cugrade_same<T>::type (&values)[count])
{
    for (__SIZE_TYPE__ i = 0; i < size / sizeof(T); i++) array[i] = i < count ? values[i] : T();
    return nullptr;
}
