-- Accepts a change, after the questions that it needs.
local dialog = require('squadls.ui.dialog')
local notify = require('squadls.ui.notify')
local server = require('squadls.server')
local tasks = require('squadls.tasks')

local M = {}

---@class squadls.Part
---@field paths? string[]
---@field hunks? { path: string, index: integer }[]

---@class squadls.Acceptance: squadls.Part
---@field force? boolean Ask nothing, and accept on any branch.
---@field markers? boolean
---@field version? string Of the diff that the user sees, if that is not the review's.

---@param task squadls.Task
---@param diff squadls.Diff
---@param acceptance squadls.Acceptance
local function send(task, diff, acceptance)
  local params = vim.tbl_extend('keep', acceptance, { id = task.id, version = diff.version })
  server.request('squadls/tasks/accept', params, nil, function(failure)
    if failure.kind ~= 'conflict' then
      return notify.error(failure.message)
    end
    server.request('squadls/tasks/get', { id = task.id }, function(now)
      local conflict = now.conflicts and now.conflicts[1]
      if conflict and require('squadls.review.conflict').open(now, diff, conflict) then
        notify.warn(('Nothing was applied: you and the squad both changed %s:%d'):format(conflict.path, conflict.line))
      else
        notify.error(failure.message)
      end
    end)
  end)
end

---@param task squadls.Task
---@param path string? The one file that is concerned.
---@param go_on fun(override: boolean?)
local function past_override(task, path, go_on)
  local override = task.override
  local is_covered = vim.iter(task.files):any(function(file)
    return file.path == path and file.overridden
  end)
  if not override or is_covered then
    return go_on(override and true)
  end
  dialog.ask(
    override.question,
    '• ' .. table.concat(override.reasons, '\n• '),
    { override.button },
    function(choice)
      if choice then
        go_on(true)
      end
    end
  )
end

---@param task squadls.Task
---@param go_on fun()
local function past_comments(task, go_on)
  local text = vim.iter(task.comments):map(function(comment)
    return ('%s:%d: %s'):format(comment.path, comment.line, comment.message)
  end)
  local revise, accept = 'Send them as a revision', 'Accept, and keep them for a follow-up'
  dialog.ask('Your comments have not been sent', text:join('\n'), { revise, accept }, function(choice)
    if choice == revise then
      require('squadls.actions').revise(task)
    elseif choice then
      go_on()
    end
  end)
end

---@param task squadls.Task
---@param acceptance? squadls.Acceptance All of the task, by default.
function M.accept(task, acceptance)
  acceptance = acceptance or {}
  if require('squadls.review.edit').unwritten(task.id) then
    return notify.error('Your edit of the proposal is not written; :write it, or drop it with :quit!')
  end
  local path = vim.tbl_get(acceptance, 'paths', 1) or vim.tbl_get(acceptance, 'hunks', 1, 'path')

  -- The diff is fixed before any question, since a revision may land while that is open.
  local function decide(diff)
    task = tasks.latest(task)
    local function approve()
      past_override(task, path, function(override)
        send(task, diff, vim.tbl_extend('force', acceptance, { override = override }))
      end)
    end
    if acceptance.force then
      send(task, diff, acceptance)
    elseif task.comments and not path and tasks.can(task, 'accept') then
      past_comments(task, approve)
    else
      approve()
    end
  end
  local review = require('squadls.review').of(task.id)
  if review then
    decide(review.diff)
  else
    server.request('squadls/tasks/diff', { id = task.id }, decide)
  end
end

return M
