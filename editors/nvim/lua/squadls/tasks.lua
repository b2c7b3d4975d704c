-- Holds the tasks as the server last reported them, and tells the user their news.
local config = require('squadls.config')
local events = require('squadls.events')
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local server = require('squadls.server')

local M = {}

local known = {} ---@type table<string, squadls.Task>
local loaded_at = os.time()

---@param task squadls.Task
---@return boolean
function M.is_active(task)
  return vim.list_contains({ 'queued', 'running', 'waiting', 'reviewing' }, task.state)
end

---@param task squadls.Task
---@return boolean
function M.is_open(task)
  return task.state ~= 'accepted' and task.state ~= 'discarded'
end

---@param id string?
---@return squadls.Task?
function M.find(id)
  return known[id]
end

---@param keep? fun(task: squadls.Task): boolean
---@return squadls.Task[] newest_first
function M.list(keep)
  local list = vim.tbl_values(known)
  table.sort(list, function(a, b)
    return a.created > b.created
  end)
  return keep and vim.tbl_filter(keep, list) or list
end

---The next step comes first, since the message is cut to one line.
---@param task squadls.Task
local function announce(task)
  local name = 'Task ' .. task.id
  if task.question and task.question.plan then
    notify.warn(('%s has a plan (:Squad answer): %s'):format(name, format.title(task)))
  elseif task.question and task.question.cost then
    notify.warn(('%s is at its cost cap (:Squad answer): %s spent'):format(name, task.usage.costText or 'nothing'))
  elseif task.question then
    local verb = task.question.tool and 'needs approval' or 'asks'
    notify.warn(('%s %s (:Squad answer): %s'):format(task.question.agent, verb, task.question.text))
  elseif task.state == 'ready' then
    local level = task.proof and ', ' .. task.proof.level or ''
    notify.info(('%s is ready (:Squad diff): %s%s'):format(name, format.title(task), level))
  elseif task.state == 'vetoed' then
    notify.warn(('%s was vetoed (:Squad diff): %s'):format(name, format.title(task)))
  elseif task.state == 'failed' then
    notify.warn(('%s failed (:Squad log): %s'):format(name, task.error))
  elseif task.state == 'done' and task.ownChanges and #task.files > 0 then
    notify.info('Your changes have been reviewed (:Squad diff)')
  elseif task.state == 'done' and vim.fn.bufwinid('^squadls://' .. task.id .. '/log$') < 0 then
    notify.info(('%s is done (:Squad log): %s'):format(name, task.summary or ''))
  end
end

---@param task squadls.Task
---@param before squadls.Task?
---@return boolean
local function is_news(task, before)
  if before then
    local moved = before.state ~= task.state or not vim.deep_equal(before.question, task.question)
    return moved and before.state ~= 'accepted'
  end
  -- Of what happened while the editor was closed, only what waits for the user is news.
  return task.state == 'ready' or task.question ~= nil or format.time(task.updated) >= loaded_at
end

---@param task squadls.Task
function M.update(task)
  local before = known[task.id]
  known[task.id] = task
  if is_news(task, before) and config.get().notify then
    announce(task)
  end
  events.emit('SquadlsTask', task)
  vim.cmd.redrawstatus({ bang = true })
end

---Takes a task from a reply, which may be older than the last notification.
---@param task squadls.Task
---@return squadls.Task
function M.adopt(task)
  known[task.id] = known[task.id] or task
  return known[task.id]
end

---@param id string
---@param use fun(task: squadls.Task)
function M.get(id, use)
  if known[id] then
    return use(known[id])
  end
  server.request('squadls/tasks/get', { id = id }, function(task)
    use(M.adopt(task))
  end)
end

---Fetches a project's tasks, the decided ones too.
---@param workspace string
---@param done fun()
function M.load(workspace, done)
  server.request('squadls/tasks/list', { workspace = workspace }, function(result)
    vim.tbl_map(M.adopt, result.tasks)
    done()
  end)
end

---@param workspace string? All of them, by default.
function M.forget(workspace)
  for id, task in pairs(known) do
    if not workspace or task.workspace == workspace then
      known[id] = nil
    end
  end
  vim.cmd.redrawstatus({ bang = true })
end

return M
