-- The live list of tasks.
local Page = require('squadls.ui.page')
local actions = require('squadls.actions')
local events = require('squadls.events')
local format = require('squadls.ui.format')
local project = require('squadls.project')
local server = require('squadls.server')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

local max_decided = 10

---@param task squadls.Task
---@return string
local function detail(task)
  if task.question then
    return format.question(task)
  elseif tasks.is_active(task) then
    return task.progress and task.progress[1] or task.state
  elseif task.error or #task.files == 0 then
    return task.error or task.summary or 'No files changed'
  end
  local level = task.proof and task.proof.level .. (task.proof.stale and ' (stale)' or '') .. ' · ' or ''
  local attempts = task.attempts and (' · %d attempts'):format(#task.attempts) or ''
  return level .. (task.extent or 'all accepted') .. attempts
end

---@param task squadls.Task
---@return string[] lines Those of its progress that the detail does not stand for.
local function other_runs(task)
  if not task.question then
    return vim.list_slice(task.progress or {}, 2)
  end
  return vim.tbl_filter(function(line)
    return line ~= task.activity
  end, task.progress or {})
end

---@param width integer
---@return squadls.Page
local function render(width)
  local page, all = Page.new(), tasks.list()
  page:hints(
    { '<CR>', 'open' },
    { 'o', 'new' },
    { 'A', 'accept' },
    { 'r', 'revise' },
    { 's', 'steer' },
    { 'gl', 'log' },
    { 'g?', 'keys' }
  )
  page:gap()
  local _, trouble = server.client()
  if #all == 0 then
    page:text(trouble or 'No tasks yet. Select some code and run :Squad delegate, or press o.')
  end
  local decided = {}
  for _, task in ipairs(all) do
    if tasks.is_open(task) then
      local icon, group = format.state(task)
      local cost = format.cost(task, tasks.is_active(task))
      page:add({
        { ('%s %-10s'):format(icon, task.state), group },
        { task.id .. '  ', 'SquadlsName' },
        { format.line(task.title, width - 20) },
      }, task)
      local indent = (' '):rep(14 + #task.id)
      local lines = { detail(task), unpack(other_runs(task)) }
      if #lines == 1 then
        lines[1] = format.line(lines[1], width - 23 - #cost) .. ' · ' .. cost
      else
        table.insert(lines, cost) -- Beside one run, it would pass for that one's.
      end
      for _, line in ipairs(lines) do
        page:add({ { indent .. format.line(line, width - 20), 'SquadlsDim' } }, task)
      end
    else
      table.insert(decided, task)
    end
  end
  for _, task in ipairs(vim.list_slice(decided, 1, max_decided)) do
    local cost = task.usage.costText and ' · ' .. task.usage.costText or ''
    cost = task.unsaved and cost .. ' · not saved yet' or cost
    local title = format.line(task.title, width - 20 - #cost)
    page:add({ { ('· %-10s%s  %s%s'):format(task.state, task.id, title, cost), 'SquadlsDim' } }, task)
  end
  return page
end

---@param task squadls.Task
local function go_to(task)
  if task.location then
    local path = vim.fs.joinpath(vim.uri_to_fname(task.workspace), task.location.path)
    view.edit(vim.uri_from_fname(path), task.location.line)
  end
end

function M.open()
  local workspace = project.workspace()
  local buf, is_new = view.open({
    name = 'tasks',
    keys = {
      { '<CR>', 'Answer it, review its diff, or read its log', view.on_item(actions.show) },
      { 'gl', 'Read its log', view.on_item(require('squadls.views.log').open) },
      { 'gf', 'Go to the delegated lines', view.on_item(go_to) },
      { 'o', 'Delegate a new task', actions.delegate },
      { 'A', 'Accept it', view.on_item(require('squadls.accept').accept) },
      { 'r', 'Revise it, or follow it up', view.on_item(actions.revise) },
      { 's', 'Steer it', view.on_item(actions.steer) },
      { 'T', 'List its attempts', view.on_item(require('squadls.views.attempts').open) },
      { 'u', 'Revert it', view.on_item(actions.revert) },
      { 'x', 'Cancel it', view.on_item(actions.cancel) },
      { 'D', 'Discard it', view.on_item(actions.discard) },
      { 'P', 'Open a pull request', view.on_item(actions.offer_pr) },
    },
  })
  if not is_new then
    return
  end

  local function draw()
    local win = vim.fn.win_findbuf(buf)[1]
    if win then
      render(vim.api.nvim_win_get_width(win)):draw(buf)
    end
  end
  local function tick()
    if vim.api.nvim_buf_is_valid(buf) then
      if #tasks.list(tasks.is_active) > 0 then
        draw()
      end
      vim.defer_fn(tick, 1000)
    end
  end
  local function load()
    tasks.load(workspace, draw)
  end
  events.listen(buf, { 'SquadlsTask', 'SquadlsChange', 'SquadlsStop' }, events.batched(draw))
  events.listen(buf, { 'SquadlsStart' }, load)
  draw()
  vim.fn.setpos('.', { buf, 3, 1, 0 })
  load()
  tick()
end

return M
