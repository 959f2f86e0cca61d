/* What translated directives use in C++, where only clang knows the types. This follows ferry_acc.h. */

template <class T> struct __ferry_acc_element { typedef __remove_cv(T) type; };
template <class T> struct __ferry_acc_element<T *> : __ferry_acc_element<T> {};
template <class T> struct __ferry_acc_element<T *const> : __ferry_acc_element<T> {};
template <class T> struct __ferry_acc_element<T *__restrict> : __ferry_acc_element<T> {};
template <class T> struct __ferry_acc_element<T *const __restrict> : __ferry_acc_element<T> {};
template <class T, __typeof__(sizeof 0) N> struct __ferry_acc_element<T[N]> : __ferry_acc_element<T> {};

/* Of each pair, the first is chosen if the type allows it. */
template <class T> __decltype(T()) __ferry_acc_zero_of(int) { return T(); }
template <class T> T __ferry_acc_zero_of(long) { return T(0); }

template <class T> __decltype(void(*(T *)0 += *(T *)0)) __ferry_acc_add(T &out, T &in, int) { out += in; }
template <class T> void __ferry_acc_add(T &out, T &in, long) { out = out + in; }

template <class T> __decltype(void(*(T *)0 *= *(T *)0)) __ferry_acc_multiply(T &out, T &in, int) { out *= in; }
template <class T> void __ferry_acc_multiply(T &out, T &in, long) { out = out * in; }

template <class T> bool __ferry_acc_is_nan(const T &) { return false; }
inline bool __ferry_acc_is_nan(float x) { return x != x; }
inline bool __ferry_acc_is_nan(double x) { return x != x; }

/* What the host takes for a loop's bound, which may be an iterator, when it must not evaluate it. */
template <class T, int N> __decltype(T() % 2, T()) __ferry_acc_stand_in(int) { return T(N); }
template <class T, int N> T __ferry_acc_stand_in(long) { return T(); }

/* A copy of a scalar, and a reference to anything else. */
template <class T, bool = __is_scalar(T)> struct __ferry_acc_own { typedef T &type; };
template <class T> struct __ferry_acc_own<T, true> { typedef T type; };

/* Lets an array be copied like any other object. */
template <class T> struct __ferry_acc_box { T value; };

/* The families of types for which a construct in a template may have a version of its own. */
template <class T> struct __ferry_acc_is_real { static const bool value = __is_same(T, const float) || __is_same(T, const double); };
template <class T> struct __ferry_acc_is_integer { static const bool value = __is_integral(T) && !__is_same(T, const bool) && !__is_volatile(T); };
