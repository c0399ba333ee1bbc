-- The stand-in itself: that it computes what CUDA would, and catches what it claims to.
local standin = require "spec.standin.control"
local support = require "spec.support"

if not standin then
  pending("the stand-in's own specs (needs the stand-in)")
  return
end

-- Runs `body` as a kernel over `int out[64]`, with `t` as its thread, and returns all it printed.
local function run(body, options)
  options = options or {}
  local source = ('%s\nextern "C" __global__ void __launch_bounds__(128) test(int *out)\n'
    .. "{ int t = threadIdx.x; %s }"):format(options.before or "", body)
  local words = { "env", "STANDIN_SHARED=" .. (options.limit or 232448),
    os.getenv("STANDIN_DIR") .. "/selftest", options.scenario or "plain", source,
    options.blocks or 1, options.threads or 64, options.shared or 0 }
  for i, word in ipairs(words) do
    words[i] = support.quote(tostring(word))
  end
  return (support.shell(table.concat(words, " ")))
end

local function each_thread(value)
  local values = {}
  for t = 0, 63 do
    values[t + 1] = ("%d "):format(value(t))
  end
  return table.concat(values)
end

local function says(text, output)
  assert.matches(text, output, 1, true)
end

local increment = "out[t] += 1;"
local ones = ("1 "):rep(64)

describe("the stand-in", function()
  it("runs a kernel by its plain name, with macros and its own ptx.cuh", function()
    local options = { scenario = "plain name", blocks = 3, before = '#include "math/ptx.cuh"' }
    assert.equal(("21 "):rep(64), run("atomicAdd(out + t, SEVEN);", options))
  end)

  it("shares memory across a barrier that exited threads never reach", function()
    local output = run([[
      if (t >= 64) return;
      __shared__ alignas(16) int a[64], b[2][32];
      extern __shared__ int c[];
      a[t] = t, b[t / 32][t % 32] = 100 * t, c[t] = 10000 * t;
      __syncthreads();
      out[t] = a[63 - t] + b[1][0] + c[1];]], { blocks = 2, threads = 100, shared = 256 })
    assert.equal(each_thread(function(t) return 63 - t + 3200 + 10000 end), output)
  end)

  it("shuffles, votes and reduces within each warp", function()
    local output = run([[
      out[t] = __shfl_down_sync(~0u, t, 1, 16) + 100 * __popc(__ballot_sync(~0u, t < 35));
      if (t % 2) out[t] += 10000 * __reduce_max_sync(0xaaaaaaaa, t);]])
    assert.equal(each_thread(function(t)
      return (t % 16 < 15 and t + 1 or t) + (t < 32 and 3200 or 300)
        + t % 2 * (t < 32 and 310000 or 630000)
    end), output)
  end)

  it("follows CUDA's definitions of the intrinsics", function()
    local facts = {
      "__byte_perm(0x33221100, 0x77665544, 0x0752) == 0x00775522",
      "__funnelshift_r(0x11223344, 0xaabbccdd, 40) == 0xdd112233",
      "__funnelshift_lc(0x11223344, 0xaabbccdd, 40) == 0x11223344",
      "__umulhi(0x80000000, 6) == 3",
      "__dp4a(0x01020304u, 0xff010101u, 5u) == 269",
      "__dp4a(0x01020304, int(0xff010101), 5) == 13",
      "__dp2a_hi(0x01000002u, 0x03040000u, 0u) == 776",
      "__vimin3_u16x2(0x00010009, 0x80000005, 0x00020007) == 0x00010005",
      "__vmaxs2(0x80000001, 0x0001ffff) == 0x00010001",
      "__vaddus4(0xf0010203, 0x20010101) == 0xff020304",
      "__float2int_rn(2.5f) == 2 && __float2int_rd(-0.5f) == -1",
      "__float2int_rz(3e9f) == 0x7fffffff && __float2uint_rn(-1.f) == 0",
      "__float2int_rn(__int_as_float(0x7fc00000)) == 0",
      "__saturatef(__int_as_float(0x7fc00000)) == 0",
      "fminf(__int_as_float(0x7fc00000), 2) == 2 && signbit(fminf(0.f, -0.f))",
      "alignof(uchar4) == 4 && alignof(float2) == 8 && alignof(uint4) == 16",
      "__match_any_sync(~0u, t / 4) == 15u << t % 32 / 4 * 4",
      "__shfl_up_sync(~0u, t, 2) == (t % 32 < 2 ? t : t - 2)",
      "__shfl_xor_sync(~0u, t * .5, 3) == (t ^ 3) * .5",
      "__shfl_sync(~0u, t, 9, 8) == t / 8 * 8 + 1",
      "__syncthreads_count(t < 5) == 5",
    }
    local body = "assert(" .. table.concat(facts, ");\nassert(") .. ");" .. increment
    assert.equal(ones, run(body))
  end)

  for _, case in ipairs {
    { "a misaligned load", "uint4 v = *(uint4 *)(out + 1); out[t] = v.x;", "failed with 716" },
    { "a misaligned store", "__stcs((int2 *)(out + 1), make_int2(1, 2));", "failed with 716" },
    { "a misaligned __ldg", "out[t] = __ldg((uint4 *)(out + 2)).x;", "failed with 716" },
    { "a misaligned literal", "*(uint2 *)(out + 1) = uint2{1u, 0u + t};", "failed with 716" },
    { "a misaligned result", "*(int2 *)(out + 1) = make_int2(1, t);", "failed with 716" },
    { "a vector read past an allocation", "__ldg((int4 *)out + t);", "heap-buffer-overflow" },
    { "a vector write past an allocation", "((int4 *)out)[t] = make_int4(1, 2, 3, t);",
      "heap-buffer-overflow", threads = 17 },
    { "a write past an allocation", "out[t + 1] = 0;", "heap-buffer-overflow" },
    { "a write past shared memory", "__shared__ int a[63]; a[t] = 0;", "heap-buffer-overflow" },
    { "a write past dynamic shared memory", "extern __shared__ int a[]; a[t] = 0;",
      "use-after-poison", shared = 252 },
    { "a deadlock", "if (t) __syncthreads(); else __syncwarp();", "deadlock" },
    { "a lane outside its mask", "__syncwarp(1);", "lane 1 is not in its own mask" },
    { "a compile error", "\nunknown();", "test.cu:4:" },
    { "a missing context", increment, "cuStreamCreate failed with 201", scenario = "no context" },
    { "use after fork", increment, "cuStreamCreate failed with 3", scenario = "fork" },
    { "a copy past an allocation", increment, "not inside a live", scenario = "long copy" },
    { "a block past its launch bounds", increment, "its limit is 128 threads", threads = 129 },
    { "an empty grid", increment, "cuLaunchKernel failed with 1", blocks = 0 },
    { "large shared memory without opt-in", increment, "its limit is 49152", shared = 49153 },
    { "static and dynamic shared memory that are too much together",
      "__shared__ int a[64]; a[t] = 0;", "its limit is 48896", shared = 49152 },
    { "an opt-in beyond STANDIN_SHARED", increment, "the limit is 65536", scenario = "opt in",
      shared = 65537, limit = 65536 },
    { "an opt-in that static shared memory takes beyond STANDIN_SHARED",
      "__shared__ int a[64]; a[t] = 0;", "opt in to 49408 bytes", scenario = "opt in",
      shared = 49152, limit = 49152 },
    { "too much static shared memory", "__shared__ int a[12289]; a[t] = 0;",
      "cuLaunchKernel failed with 1", limit = 49152 },
    { "a STANDIN_SHARED that no card has", increment, "must be from 49152 to 232448", limit = 64 },
  } do
    it("catches " .. case[1], function()
      says(case[3], run(case[2], case))
    end)
  end

  it("allows large shared memory after opt-in", function()
    assert.equal(ones, run(increment, { scenario = "opt in", shared = 100000 }))
    assert.equal(ones, run(increment, { scenario = "opt in", shared = 65536, limit = 65536 }))
  end)

  it("reports STANDIN_SHARED as the card's limits", function()
    local script = [[local card = require("lucida.launch.model").card("spec")
      io.write(card.shared_per_block, " ", card.shared_per_sm)]]
    assert.equal("65536 66560", (support.child(script, { STANDIN_SHARED = "65536" })))
  end)

  it("gives wrong bytes for a missing wait", function()
    assert.equal(("0 "):rep(64), run(increment, { scenario = "no wait" }))
    assert.equal("0 " .. ("1 "):rep(63), run(increment, { scenario = "early reuse" }))
  end)

  it("fails the call that it is told to", function()
    says("cuMemAllocHost failed with 2", run(increment, { scenario = "third call fails" }))
  end)

  it("shows its counters to Lua", function()
    standin.fail(0)
    assert.equal(0, standin.counts().pushes)
  end)
end)
