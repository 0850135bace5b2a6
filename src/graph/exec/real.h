/* The elementwise functions on one floating-point type. Included once for each by arithmetic.h,
 * with REAL the type and SUFFIXED(name) the name of its variant of a function. */

/* Unlike fmin and fmax, these propagate NaN and put -0 below +0. */
MFL_INLINE REAL SUFFIXED(mfl_lesser)(REAL a, REAL b) {
    return a < b || isnan(a) || (a == b && signbit(a)) ? a : b;
}

MFL_INLINE REAL SUFFIXED(mfl_greater)(REAL a, REAL b) {
    return a > b || isnan(a) || (a == b && signbit(b)) ? a : b;
}

MFL_SPECIALISED REAL SUFFIXED(mfl_evaluate)(mfl_function function, REAL a, REAL b, REAL c) {
    switch (function) {
    case MFL_FN_SELECT: return a != 0 ? b : c;
    case MFL_FN_ADD: return a + b;
    case MFL_FN_SUBTRACT: return a - b;
    case MFL_FN_MULTIPLY: return a * b;
    case MFL_FN_DIVIDE: return a / b;
    case MFL_FN_REMAINDER: return SUFFIXED(fmod)(a, b);
    case MFL_FN_POWER: return SUFFIXED(pow)(a, b);
    case MFL_FN_MINIMUM: return SUFFIXED(mfl_lesser)(a, b);
    case MFL_FN_MAXIMUM: return SUFFIXED(mfl_greater)(a, b);
    case MFL_FN_NEGATE: return -a;
    case MFL_FN_ABS: return SUFFIXED(fabs)(a);
    case MFL_FN_SIGN: return a > 0 ? 1 : a < 0 ? -1 : a;
    case MFL_FN_EQUAL: return a == b ? 1 : 0;
    case MFL_FN_NOT_EQUAL: return a != b ? 1 : 0;
    case MFL_FN_LESS: return a < b ? 1 : 0;
    case MFL_FN_LESS_EQUAL: return a <= b ? 1 : 0;
    case MFL_FN_GREATER: return a > b ? 1 : 0;
    case MFL_FN_GREATER_EQUAL: return a >= b ? 1 : 0;
    case MFL_FN_IS_FINITE: return isfinite(a) ? 1 : 0;
    case MFL_FN_FLOOR: return SUFFIXED(floor)(a);
    case MFL_FN_CEIL: return SUFFIXED(ceil)(a);
    case MFL_FN_ROUND_AWAY: return SUFFIXED(round)(a);
    case MFL_FN_ROUND_EVEN: return SUFFIXED(rint)(a);
    case MFL_FN_SQRT: return SUFFIXED(sqrt)(a);
    case MFL_FN_RSQRT: return 1 / SUFFIXED(sqrt)(a);
    case MFL_FN_CBRT: return SUFFIXED(cbrt)(a);
    case MFL_FN_EXP: return SUFFIXED(exp)(a);
    case MFL_FN_EXPM1: return SUFFIXED(expm1)(a);
    case MFL_FN_LOG: return SUFFIXED(log)(a);
    case MFL_FN_LOG1P: return SUFFIXED(log1p)(a);
    case MFL_FN_LOGISTIC: return 1 / (1 + SUFFIXED(exp)(-a));
    case MFL_FN_TANH: return SUFFIXED(tanh)(a);
    case MFL_FN_SINE: return SUFFIXED(sin)(a);
    case MFL_FN_COSINE: return SUFFIXED(cos)(a);
    case MFL_FN_TAN: return SUFFIXED(tan)(a);
    case MFL_FN_ATAN2: return SUFFIXED(atan2)(a, b);
    case MFL_FN_ERF: return SUFFIXED(erf)(a);
    case MFL_FN_ERFC: return SUFFIXED(erfc)(a);
    default: return a; /* a conversion happens in the store */
    }
}

#undef REAL
#undef SUFFIXED
