-- The attempts of a task that was tried several times, and the diff of each.
local Page = require('squadls.ui.page')
local actions = require('squadls.actions')
local events = require('squadls.events')
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local server = require('squadls.server')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

---@param task squadls.Task
---@return squadls.Page
local function render(task)
  local page = Page.new():hints({ '<CR>', 'diff' }, { 'T', 'take' }, { 'q', 'close' })
  for _, attempt in ipairs(task.attempts) do
    local icon, group = format.state(attempt)
    local row = { id = attempt.number, attempt = attempt }
    page:gap():add({ { icon .. ' ', group }, { attempt.label, attempt.chosen and 'SquadlsTitle' or nil } }, row)
    for _, line in ipairs({ attempt.verdict or '', attempt.proof and attempt.proof.summary or '' }) do
      if line ~= '' then
        page:add({ { '  ' .. line, 'SquadlsDim' } }, row)
      end
    end
  end
  return page
end

---@param task squadls.Task
---@param attempt squadls.Attempt
local function open_diff(task, attempt)
  server.request('squadls/tasks/diff', { id = task.id, attempt = attempt.number }, function(diff)
    if diff.patch == '' then
      return notify.info(('Attempt %d has changed no files'):format(attempt.number))
    end
    local function take()
      view.close(vim.api.nvim_get_current_buf())
      actions.take(task, attempt.number)
    end
    local name = ('%s/attempt/%d'):format(task.id, attempt.number)
    local buf = view.open({ name = name, task = task, beside = true, keys = { { 'T', 'Take this attempt', take } } })
    local page = Page.new():add({ { attempt.label, 'SquadlsTitle' } }):hints({ 'T', 'take' }, { 'q', 'close' })
    page:gap():text(attempt.summary or ''):gap():text(diff.patch):draw(buf)
    vim.bo[buf].syntax = 'diff'
  end)
end

---@param task squadls.Task
function M.open(task)
  if not task.attempts then
    return notify.info(('Task %s was tried only once'):format(task.id))
  end
  local diff = view.on_item(function(row)
    open_diff(task, row.attempt)
  end)
  local take = view.on_item(function(row)
    actions.take(task, row.attempt.number)
  end)
  local keys = { { '<CR>', "Read the attempt's diff", diff }, { 'T', "Take it as the task's change", take } }
  local buf, is_new = view.open({ name = task.id .. '/attempts', task = task, keys = keys })
  if not is_new then
    return
  end
  render(tasks.find(task.id) or task):draw(buf) -- A row of a list may be a moment behind.
  vim.fn.setpos('.', { buf, 3, 1, 0 })
  events.listen(buf, { 'SquadlsTask' }, function(changed)
    if changed.id == task.id then
      render(changed):draw(buf)
    end
  end)
end

return M
