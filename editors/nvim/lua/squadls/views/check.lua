-- Runs the project's check in a private copy, for as long as its view is open.
local Page = require('squadls.ui.page')
local project = require('squadls.project')
local slow = require('squadls.views.slow')

local M = {}

---@param trial squadls.Trial
---@return squadls.Page
local function render(trial)
  local passed = trial.check and trial.check.passed
  local page = Page.new():text((passed and '✓ ' or '✗ ') .. trial.verdict, passed and 'SquadlsGood' or 'SquadlsBad')
  for _, reason in ipairs(trial.detected) do
    page:text('Detected ' .. reason, 'SquadlsDim')
  end
  if trial.setupFailure then
    page:gap():text('$ ' .. trial.setup, 'SquadlsWarning'):text(trial.setupFailure)
  end
  if trial.check then
    page:gap():text('$ ' .. trial.check.command, 'SquadlsKey'):text(trial.check.output)
  end
  return page
end

---@param over? fun() Called when it has ended or been stopped.
function M.open(over)
  local params = { workspace = project.workspace(), workDoneToken = 'check/' .. vim.uv.hrtime() }
  slow.show('check', 'squadls/check', params, render, over)
end

return M
