-- Runs the peers: the programs in bench/peers, which time the same work in other libraries.
local peers = {}

peers.names = { "npp", "cudart", "torch", "torch_compile", "cucim", "opencv", "vips", "pywt" }
peers.titles = {
  npp = "NPP",
  cudart = "cudaMemcpy",
  torch = "PyTorch",
  torch_compile = "torch.compile",
  cucim = "cuCIM",
  opencv = "OpenCV",
  vips = "libvips",
  pywt = "PyWavelets",
}

local function command(name, build)
  if name == "npp" or name == "cudart" then
    local program = build .. "/peers/" .. name
    return ("test -x %s || exec head -n 1 %s.log; %s"):format(program, program, program)
  end
  return ("%s -B bench/peers/%s_peer.py"):format(os.getenv("PYTHON") or "python3", name)
end

---Times a peer's jobs on square images.
---@param name string
---@param build string the build folder
---@param side integer
---@param jobs string[]
---@return table<string, number> milliseconds for each job that ran
---@return string[] notes on those that did not
function peers.run(name, build, side, jobs)
  local line = ("exec 2>&1; %s %d %s && echo finished"):format(
    command(name, build), side, table.concat(jobs, " "))
  local pipe = assert(io.popen(line))
  local times, notes, last = {}, {}, "it printed nothing"
  for output in pipe:lines() do
    local job, result = output:match("^([%w_]+)\t(.*)")
    if job and tonumber(result) then
      times[job] = tonumber(result)
    elseif job then
      notes[#notes + 1] = ("%s, %s: %s"):format(peers.titles[name], job, result)
    elseif output:find("%S") then
      last = output
    end
  end
  pipe:close()
  if last ~= "finished" then
    notes[#notes + 1] = ("%s is missing: %s"):format(peers.titles[name], last)
  end
  return times, notes
end

return peers
