-- Runs the project's check in a private copy, for as long as its view is open.
local Page = require('squadls.ui.page')
local project = require('squadls.project')
local server = require('squadls.server')
local view = require('squadls.ui.view')

local M = {}

local stop = function() end ---@type fun() Ends the latest run.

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

function M.open()
  stop()
  local params = { workspace = project.workspace(), workDoneToken = 'check/' .. vim.uv.hrtime() }
  local buf = view.open({ name = 'check' })
  local group = vim.api.nvim_create_augroup('squadls.check', {})
  ---@param page squadls.Page
  local function finish(page)
    stop()
    page:draw(buf)
  end
  ---@param failure squadls.Failure
  local function fail(failure)
    finish(Page.new():text(failure.message, 'SquadlsBad'))
  end

  vim.api.nvim_create_autocmd('LspProgress', {
    group = group,
    callback = function(event)
      local step = event.data.params
      if step.token == params.workDoneToken and step.value.message then
        Page.new():text('● ' .. step.value.message, 'SquadlsWorking'):gap():hints({ 'q', 'stop' }):draw(buf)
      end
    end,
  })
  vim.api.nvim_create_autocmd('User', {
    group = group,
    pattern = 'SquadlsStop',
    callback = function()
      fail({ message = 'squadls stopped before the check was done' })
    end,
  })
  local cancel ---@type fun()?
  stop = function()
    vim.api.nvim_clear_autocmds({ group = group })
    if cancel then
      cancel()
    end
  end
  vim.api.nvim_create_autocmd('BufWipeout', { group = group, buffer = buf, callback = stop })
  cancel = server.request('squadls/check', params, function(trial)
    finish(render(trial))
  end, fail)
end

return M
