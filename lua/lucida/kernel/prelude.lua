-- What comes before a user's source: the parts of the standard headers that kernels use and NVRTC
-- lacks, and the templates that make the compiler describe a kernel's parameters.
local prelude = {}

-- Headers that the source may include. They are empty: as with nvcc, what device code needs of them
-- is declared whether they are included or not.
prelude.HEADERS = {}
for name in ([[assert.h cassert float.h cfloat inttypes.h cinttypes limits.h climits math.h cmath
  stdbool.h stddef.h cstddef stdint.h cstdint stdio.h cstdio stdlib.h cstdlib string.h cstring
  time.h ctime sys/time.h unistd.h algorithm chrono fstream iomanip iostream string vector cuda.h
  cuda_runtime.h cuda_runtime_api.h device_functions.h device_launch_parameters.h math_constants.h
  math_functions.h vector_functions.h vector_types.h]]):gmatch("%S+") do
  prelude.HEADERS[#prelude.HEADERS + 1] = name
end

local TYPES = {
  { "int8_t", "signed char" }, { "uint8_t", "unsigned char" },
  { "int16_t", "short" }, { "uint16_t", "unsigned short" },
  { "int32_t", "int" }, { "uint32_t", "unsigned" },
  { "int64_t", "long" }, { "uint64_t", "unsigned long" },
  { "intptr_t", "long" }, { "uintptr_t", "unsigned long" },
  { "uchar", "unsigned char" }, { "ushort", "unsigned short" }, { "uint", "unsigned" },
}

local CONSTANTS = [[
CHAR_BIT 8; SCHAR_MIN (-128); SCHAR_MAX 127; UCHAR_MAX 255; SHRT_MIN (-32768); SHRT_MAX 32767;
USHRT_MAX 65535; INT_MAX 2147483647; INT_MIN (-INT_MAX - 1); UINT_MAX 4294967295u;
LONG_MAX 9223372036854775807l; LONG_MIN (-LONG_MAX - 1); ULONG_MAX 18446744073709551615ul;
LLONG_MAX 9223372036854775807ll; LLONG_MIN (-LLONG_MAX - 1); ULLONG_MAX 18446744073709551615ull;
INT8_MIN SCHAR_MIN; INT8_MAX SCHAR_MAX; UINT8_MAX UCHAR_MAX; INT16_MIN SHRT_MIN; INT16_MAX SHRT_MAX;
UINT16_MAX USHRT_MAX; INT32_MIN INT_MIN; INT32_MAX INT_MAX; UINT32_MAX UINT_MAX; INT64_MIN LONG_MIN;
INT64_MAX LONG_MAX; UINT64_MAX ULONG_MAX; SIZE_MAX ULONG_MAX;
FLT_MIN 0x1p-126f; FLT_MAX 0x1.fffffep127f; FLT_EPSILON 0x1p-23f;
DBL_MIN 0x1p-1022; DBL_MAX 0x1.fffffffffffffp1023; DBL_EPSILON 0x1p-52;
INFINITY __int_as_float(0x7f800000); NAN __int_as_float(0x7fffffff); HUGE_VALF INFINITY;
M_E 2.718281828459045; M_LN2 0.6931471805599453; M_LN10 2.302585092994046;
M_PI 3.141592653589793; M_PI_2 (M_PI / 2); M_PI_4 (M_PI / 4); M_1_PI (1 / M_PI);
M_SQRT2 1.4142135623730951; M_SQRT1_2 (M_SQRT2 / 2);
CUDART_PI M_PI; CUDART_PI_F 3.14159265f; CUDART_INF_F INFINITY; CUDART_NAN_F NAN;
]]

local IN_STD = "size_t ptrdiff_t printf min max abs fabs floor ceil round sqrt exp log pow sin cos "
  .. "atan2 fmin fmax"

-- C++ that makes the compiler describe a kernel's parameters, as text in the binary for
-- signature.lua to read. After a heading, each parameter gets a line with the fields of a
-- lucida.Parameter. The type's name is taken from __PRETTY_FUNCTION__ of a template. For `const
-- float *`:
--
--     rf4 const char *lucida_probe::spelling() [with T = const float *]
--     ^^^ access, kind and size
local DESCRIBER = [[
namespace lucida_probe {
template <class T, bool = __is_enum(T)> struct Kind {
    static constexpr char letter = 's';
    static constexpr unsigned long size = sizeof(T);
};
template <class T> struct Kind<T, true> : Kind<__underlying_type(T)> {};
template <class T> struct Kind<const T, false> : Kind<T> {};
template <class T> struct Kind<volatile T, false> : Kind<T> {};
template <class T> struct Kind<const volatile T, false> : Kind<T> {};
template <char L, unsigned long S> struct Is {
    static constexpr char letter = L;
    static constexpr unsigned long size = S;
};
template <class T> struct Kind<T *, false> : Is<'*', 8> {};
template <class T> struct Kind<T &, false> : Is<'&', 8> {};
template <> struct Kind<void, false> : Is<'v', 1> {};
#define LUCIDA_KIND(T, L) template <> struct Kind<T, false> : Is<L, sizeof(T)> {};
#define LUCIDA_WHOLE(T) LUCIDA_KIND(signed T, 'i') LUCIDA_KIND(unsigned T, 'u')
LUCIDA_KIND(bool, 'b') LUCIDA_KIND(float, 'f') LUCIDA_KIND(double, 'f')
LUCIDA_KIND(char, char(-1) < 0 ? 'i' : 'u') LUCIDA_WHOLE(char) LUCIDA_WHOLE(short)
LUCIDA_WHOLE(int) LUCIDA_WHOLE(long) LUCIDA_WHOLE(long long)
template <class T> struct Parameter : Kind<T> { static constexpr char access = '='; };
template <class T> struct Parameter<T *> : Kind<T> { static constexpr char access = 'w'; };
template <class T> struct Parameter<const T *> : Kind<T> { static constexpr char access = 'r'; };

template <int N> struct Text {
    char letters[N];
    int count;
    __device__ constexpr void put(char c) { letters[count++] = c; }
    __device__ constexpr void put(const char *s) { while (*s) put(*s++); }
    __device__ constexpr void number(unsigned long n) {
        if (n > 9) number(n / 10);
        put(char('0' + n % 10));
    }
};
template <class T> __device__ constexpr const char *spelling() { return __PRETTY_FUNCTION__; }
__device__ constexpr int length(const char *s) { int n = 0; while (s[n]) n++; return n; }
template <class... A> __device__ constexpr auto describe(void (*)(A...)) {
    Text<(64 + ... + (32 + length(spelling<A>())))> text{};
    text.put("lucida");
    text.put(" parameters\n");
    ((text.put(Parameter<A>::access), text.put(Parameter<A>::letter),
      text.number(Parameter<A>::size), text.put(' '),
      text.put(spelling<A>()), text.put('\n')), ...);
    return text;
}
}
]]

local function declares(source, name)
  return source:find("%f[%w_]typedef%s[^;]*[^%w_]" .. name .. "%s*;")
    or source:find("%f[%w_]using%s+" .. name .. "%s*=")
end

---The prelude for a source. It leaves out the types that the source declares for itself.
---@param source string
---@return string
function prelude.text(source)
  local lines, in_std = { DESCRIBER }, IN_STD
  for _, entry in ipairs(TYPES) do
    if not declares(source, entry[1]) then
      lines[#lines + 1] = ("typedef %s %s;"):format(entry[2], entry[1])
      in_std = in_std .. " " .. entry[1]
    end
  end
  lines[#lines + 1] = "namespace std { " .. in_std:gsub("%S+", "using ::%0;") .. " }"
  lines[#lines + 1] = CONSTANTS:gsub("([%w_]+) ([^;]+);%s*", "#ifndef %1\n#define %1 %2\n#endif\n")
  return table.concat(lines, "\n")
end

---What follows the source: it leaves a description of the kernel's parameters in the binary.
---@param name string
---@return string
function prelude.probe(name)
  return ("__device__ auto lucida_parameters = lucida_probe::describe((decltype(&%s))nullptr);\n")
    :format(name)
end

return prelude
