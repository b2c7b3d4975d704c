-- A task's log, or a conversation, as it streams.
local Page = require('squadls.ui.page')
local actions = require('squadls.actions')
local events = require('squadls.events')
local format = require('squadls.ui.format')
local markdown = require('squadls.ui.markdown')
local server = require('squadls.server')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

---@class squadls.Log
---@field buf integer
---@field task squadls.Task
---@field seq integer The last event that was taken in.
---@field settled integer How many lines will not change again.
---@field speaker string? Who the settled lines end with.
---@field width integer
---@field draft string A reply that is still arriving.

local groups = {
  tool = 'SquadlsDim',
  setup = 'SquadlsDim',
  check = 'SquadlsDim',
  retry = 'SquadlsWarning',
  question = 'SquadlsWarning',
  tool_error = 'SquadlsBad',
  error = 'SquadlsBad',
}

local by_user = { 'revision', 'answer', 'steer', 'plan' }

---@param page squadls.Page
---@param previous string?
---@param speaker string
local function introduce(page, previous, speaker)
  if speaker ~= previous then
    page:gap():add({ { speaker, speaker == 'You' and 'SquadlsTitle' or 'SquadlsName' } })
  end
end

---@param log squadls.Log
---@param page squadls.Page
local function add_draft(log, page)
  if log.draft ~= '' then
    introduce(page, log.speaker, 'Orchestrator')
    markdown.add(page, log.draft, '  ', log.width)
  end
end

---@param log squadls.Log
---@param page squadls.Page
---@param event squadls.Event
local function take(log, page, event)
  log.seq = event.seq
  if event.kind == 'delta' then
    log.draft = log.draft .. event.text
    return
  elseif event.kind == 'state' then
    if event.text == 'cancelled' then
      add_draft(log, page) -- What had arrived of a reply that was stopped stays.
      log.speaker, log.draft = log.draft ~= '' and 'Orchestrator' or log.speaker, ''
    end
    return -- The last line says it.
  end
  log.draft = ''
  local speaker = (event.agent or 'squadls') .. (event.attempt and ', attempt ' .. event.attempt or '')
  speaker = vim.list_contains(by_user, event.kind) and 'You' or speaker
  introduce(page, log.speaker, speaker)
  log.speaker = speaker
  if event.kind == 'message' then
    markdown.add(page, event.text, '  ', log.width)
  else
    page:text(event.text, groups[event.kind], '  ')
  end
end

---@param log squadls.Log
---@param page squadls.Page
local function finish(log, page)
  local task = log.task
  add_draft(log, page)
  local icon, group = format.state(task)
  page:gap()
  for index, line in ipairs(tasks.is_active(task) and task.progress or { task.state }) do
    local cost = index == 1 and ' · ' .. format.cost(task, false) or ''
    page:add({ { ('%s %s'):format(icon, line), group }, { cost, 'SquadlsDim' } })
  end
  if task.conversation and not task.question then
    page:hints({ 'i', tasks.is_open(task) and 'reply' or 'ask anew' }, tasks.is_active(task) and { 'x', 'stop' } or nil)
  elseif task.question or #task.files > 0 and not tasks.is_active(task) then
    page:hints({ '<CR>', task.question and 'answer' or 'review' }, { 'g?', 'keys' })
  elseif tasks.is_active(task) then
    page:hints({ 's', 'steer' }, { 'x', 'cancel' }, { 'g?', 'keys' })
  elseif tasks.is_open(task) then
    page:hints({ 'r', 'revise' }, { 'g?', 'keys' })
  end
end

---Appends events and redraws the end. A cursor at the end follows it.
---@param log squadls.Log
---@param fresh squadls.Event[]
local function extend(log, fresh)
  log.width = vim.api.nvim_win_get_width(vim.fn.win_findbuf(log.buf)[1] or 0) - 1
  local page, keep = Page.new(), log.settled
  if keep == 0 then
    page:add({ { 'You', 'SquadlsTitle' } }):text(log.task.instruction, nil, '  ')
  end
  for _, event in ipairs(fresh) do
    if event.seq == log.seq + 1 then
      take(log, page, event)
    end
  end
  log.settled = keep + #page.lines
  finish(log, page)

  local following = vim.tbl_filter(function(win)
    return keep == 0 or vim.fn.line('.', win) == vim.fn.line('$', win)
  end, vim.fn.win_findbuf(log.buf))
  page:draw(log.buf, keep)
  for _, win in ipairs(following) do
    vim.api.nvim_win_call(win, function()
      vim.cmd('keepjumps normal! Gzb')
    end)
  end
end

---Draws a task's log in a buffer, for as long as that is about the task.
---@param buf integer
---@param task squadls.Task
function M.follow(buf, task)
  local log = { buf = buf, task = task, seq = 0, settled = 0, speaker = 'You', draft = '', width = 0 }
  local token = tostring(log) -- A chat may leave a conversation, and come back to it.
  vim.b[buf].squadls_task, vim.b[buf].squadls_log = task.id, token
  local function is_shown()
    return vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].squadls_task and vim.b[buf].squadls_log == token
  end
  -- Asking for all that follows seq leaves no gap, even after a restart.
  local catch_up = events.batched(function()
    server.request('squadls/tasks/events', { id = task.id, after = log.seq }, function(result)
      if is_shown() then
        log.task = tasks.latest(log.task)
        extend(log, result.events)
      end
    end)
  end)
  events.listen(buf, { 'SquadlsTask', 'SquadlsStart' }, function(changed)
    if is_shown() and (not changed or changed.id == task.id) then
      catch_up()
    end
  end)
  extend(log, {})
  catch_up()
end

---@param task squadls.Task
function M.open(task)
  if task.conversation then
    require('squadls.views.chat').open(task)
    return
  end
  local buf, is_new = view.open({
    name = task.id .. '/log',
    task = task,
    beside = true,
    keys = {
      { '<CR>', 'Answer the question, or review the diff', tasks.bind(task, actions.show) },
      { 'r', 'Revise the task, or follow it up', tasks.bind(task, actions.revise) },
      { 's', 'Steer', tasks.bind(task, actions.steer) },
      { 'x', 'Cancel', tasks.bind(task, actions.cancel) },
      { 'D', 'Discard', tasks.bind(task, actions.discard) },
    },
  })
  if is_new then
    M.follow(buf, task)
  end
end

return M
