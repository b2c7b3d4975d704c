-- Holds the tasks as the server last reported them, and tells the user their news.
local config = require('squadls.config')
local events = require('squadls.events')
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local server = require('squadls.server')

local M = {}

local known = {} ---@type table<string, squadls.Task>
local loaded_at = os.time()

local max_notices = 3

---@param task squadls.Task
---@param action string The last part of a method's name.
---@return boolean
function M.can(task, action)
  return vim.list_contains(task.actions, action)
end

---@param task squadls.Task
---@return boolean
function M.is_active(task)
  return M.can(task, 'cancel')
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

---@param task squadls.Task As a view holds it, which may be a moment behind.
---@return squadls.Task
function M.latest(task)
  return known[task.id] or task
end

---Makes a key's function from one that needs a task.
---@param task squadls.Task
---@param use fun(task: squadls.Task)
---@return fun()
function M.bind(task, use)
  return function()
    use(M.latest(task))
  end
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

---@param task squadls.Task
---@return boolean
local function is_on_screen(task)
  return vim.iter(vim.fn.tabpagebuflist()):any(function(buf)
    return vim.b[buf].squadls_task == task.id
  end)
end

---The next step comes first, since the message is cut to one line.
---@param task squadls.Task
local function announce(task)
  local name = 'Task ' .. task.id
  if task.question and task.question.plan then
    notify.warn(('%s has a plan (:Squad answer): %s'):format(name, task.title))
  elseif task.question and task.question.cost then
    notify.warn(('%s is at its cost cap (:Squad answer): %s spent'):format(name, task.usage.costText or 'nothing'))
  elseif task.question then
    local verb = task.question.tool and 'needs approval' or 'asks'
    notify.warn(('%s: %s %s (:Squad answer): %s'):format(name, task.question.agent, verb, task.question.text))
  elseif task.state == 'ready' then
    local level = task.proof and ', ' .. task.proof.level or ''
    notify.info(('%s is ready (:Squad diff): %s%s'):format(name, task.title, level))
  elseif task.state == 'vetoed' then
    notify.warn(('%s was vetoed (:Squad diff): %s'):format(name, task.title))
  elseif task.state == 'failed' then
    notify.warn(('%s failed (:Squad log): %s'):format(name, task.error))
  elseif task.state == 'done' and task.ownChanges and #task.files > 0 then
    notify.info('Your changes have been reviewed (:Squad diff)')
  elseif task.state == 'done' and not is_on_screen(task) then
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

local news = {} ---@type table<string, true> By id, until the server pauses.
local pause = assert(vim.uv.new_timer())

local function tell_news()
  local due = vim.iter(vim.tbl_keys(news)):map(M.find):totable()
  news = {}
  if #due > max_notices then
    notify.info(('%d tasks await you (:Squad tasks)'):format(#due))
  else
    vim.tbl_map(announce, due)
  end
end

local redraw_status = events.batched(function()
  vim.cmd.redrawstatus({ bang = true })
end)

---@param task squadls.Task
local function store(task)
  local is_new = not known[task.id]
  for _, list in ipairs({ 'comments', 'unsaved' }) do -- One that has been emptied may come as [].
    task[list] = task[list] and task[list][1] and task[list]
  end
  known[task.id] = task
  if is_new then
    require('squadls.stored_comments').hand_over(task)
  end
end

---@param task squadls.Task
function M.update(task)
  local before = known[task.id]
  store(task)
  if is_news(task, before) and config.get().notify then
    news[task.id] = true
    pause:start(100, 0, vim.schedule_wrap(tell_news))
  end
  events.emit('SquadlsTask', task)
  redraw_status()
end

---Takes a task from a reply, which may be older than the last notification.
---@param task squadls.Task
---@return squadls.Task
function M.adopt(task)
  store(known[task.id] or task)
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
  redraw_status()
end

return M
