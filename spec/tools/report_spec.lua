local support = require "spec.support"

describe("the report of `make test`", function()
  it("gives failures in full, skipped specs by reason, and the totals last", function()
    local path = support.tmpdir() .. "/sample_spec.lua"
    support.write(path, [[
      it("passes", function() end)
      it("fails", function() assert.equal("left", "right") end)
      it("raises", function() error("a sample error") end)
      describe("a broken block", function() error("an error outside any spec") end)
      pending("one (needs a GPU)")
      pending("another (needs a GPU)")
      it("finds out late", function() pending("needs luck") end)
    ]])
    local output, status = support.shell(
      ('%s "$(command -v busted)" --output=spec/support/report.lua %s'):format(support.lua, path))
    assert.not_equal(0, status)
    assert.matches("Failure at [^\n]*sample_spec.lua:2\nfails\n.*right.*left", output)
    assert.matches("\nraises\n[^\n]*a sample error", output)
    assert.matches("\na broken block\n[^\n]*an error outside any spec", output)
    assert.matches("\nSkipped 2: needs a GPU\nSkipped 1: needs luck\n"
      .. "1 passed, 3 failed, 3 skipped\n$", output)
  end)
end)
