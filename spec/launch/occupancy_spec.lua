local core = require "lucida.core"
local launch = require "lucida.launch"
local model = require "lucida.launch.model"
local support = require "spec.launch.support"

local INCLUDE = (os.getenv("CUDA_HOME") or "/usr/local/cuda") .. "/include"
local header = io.open(INCLUDE .. "/cuda_occupancy.h")
local known_major = header and tonumber(header:read("*a"):match("__CUDA_OCC_MAJOR__%s+(%d+)"))
if header then
  header:close()
end

local function quoted(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

local function ask_toolkit(lines)
  local program, input = os.tmpname(), os.tmpname()
  local file = assert(io.open(input, "w"))
  file:write(table.concat(lines, "\n"), "\n")
  file:close()
  local pipe = assert(io.popen(("cc -std=c11 -I%s spec/launch/oracle.c -o %s && %s < %s"):format(
    quoted(INCLUDE), quoted(program), quoted(program), quoted(input))))
  local answers = {}
  for line in pipe:lines() do
    answers[#answers + 1] = tonumber(line)
  end
  pipe:close()
  os.remove(program)
  os.remove(input)
  return answers
end

-- Half of the shared sizes lie within 2 bytes of a multiple of 128, where rounding decides.
local function random_kernel(random, card)
  local most = math.floor((card.shared_per_block + 2000) / 2 ^ random(0, 6))
  local shared = random(0, 3) == 0 and 0 or random(0, most)
  if random(0, 1) == 0 then
    shared = math.max(0, shared - shared % 128 + random(-2, 2))
  end
  local static = random(0, math.min(shared, 49152))
  return random(1, 2 ^ random(6, 10) + 8), random(0, random(0, 1) == 0 and 72 or 255), static,
    shared - static
end

describe("blocks per SM", function()
  local check = known_major and it or pending
  check("equal cuda_occupancy.h's, and are 0 for the launches that it refuses", function()
    local random, lines, ours = support.random(1), {}, {}
    for _, gpu in ipairs(launch.gpus()) do
      local card = model.card("spec", gpu)
      for _ = 1, card.arch < (known_major + 1) * 10 and 300 or 0 do
        local threads, registers, static, dynamic = random_kernel(random, card)
        lines[#lines + 1] = ("%d %d %d %d %d %d %d %d %d"):format(card.arch, card.threads_per_sm,
          card.shared_per_sm, card.shared_per_block, card.shared_reserved, threads, registers,
          static, dynamic)
        local options = { grid = 1, block = threads, shared = dynamic, gpu = gpu }
        ours[#lines] = model.explain("spec", options,
          { registers = registers, shared = static }).blocks_per_sm
      end
    end
    local answers = ask_toolkit(lines)
    assert.is_true(#lines >= 3000)
    for i, line in ipairs(lines) do
      assert.equal(answers[i], ours[i], line)
    end
  end)

  it("stay as many within the budgets for them, and drop beyond", function()
    for _, gpu in ipairs { "t4", "rtx3090", "h100" } do
      local card = model.card("spec", gpu)
      for blocks = 3, 8 do
        local registers = core.register_budget(card, 4 * blocks)
        local shared = core.shared_budget(card, blocks)
        assert.is_true(core.blocks_per_sm(card, 128, registers, shared) >= blocks)
        assert.is_true(core.blocks_per_sm(card, 128, registers + 1, 0) < blocks)
        assert.is_true(core.blocks_per_sm(card, 128, 0, shared + 1) < blocks)
      end
    end
  end)

  it("are refused for a table that is not a card, and for an empty block", function()
    assert.matches("card.arch must be a number", support.failure(core.blocks_per_sm, {}, 32, 0, 0))
    assert.matches("threads must be a whole number from 1",
      support.failure(core.blocks_per_sm, model.card("spec", "t4"), 0, 0, 0))
  end)

  it("name their limiter", function()
    for _, case in ipairs {
      { "threads", 8, { block = 256 } }, -- 2,048 / 256
      { "blocks", 32, { block = 32 } },
      { "registers", 4, { block = 256, registers = 64 } }, -- 65,536 / (64 * 256)
      { "shared", 4, { block = 256, shared = 48 * 1024 } }, -- 228 KiB / (48 + 1) KiB
    } do
      case[3].grid, case[3].gpu = 1, "h100"
      local report = launch.explain(case[3])
      assert.same({ case[1], case[2] }, { report.limited_by, report.blocks_per_sm })
    end
  end)
end)
