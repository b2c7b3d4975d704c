-- Starting tasks and deciding on them, for commands and keys alike.
local box = require('squadls.box')
local format = require('squadls.ui.format')
local model = require('squadls.model')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')
local prompt = require('squadls.ui.prompt')
local request = require('squadls.request')
local server = require('squadls.server')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

local waiting = {} ---@type table<string, true> The requests that wait for a model to be set up.

---Sends what the user has written. If that needs a model and there is none, they pick one first.
---@param method string
---@param params table
---@param sent squadls.Sent?
---@param started fun(task: squadls.Task)
function M.start(method, params, sent, started)
  sent = sent or function() end
  local key = method .. vim.inspect(params)
  waiting[key] = nil -- The user may send it again while the first check runs.
  server.request(method, params, function(task)
    sent(true)
    started(tasks.adopt(task))
  end, function(failure)
    sent(false)
    if failure.kind ~= 'no_model' then
      return notify.error(failure.message)
    end
    if vim.b.squadls_view then
      vim.cmd.stopinsert() -- The picker would wait for the user to leave the box.
    end
    waiting[key] = true
    model.choose(params.workspace, failure.message, function()
      if waiting[key] then
        M.start(method, params, sent, started)
      end
    end)
  end)
end

---@param text string?
---@param lines squadls.Lines?
function M.delegate(text, lines)
  local workspace = project.workspace()
  box.compose({
    key = 'delegate ' .. workspace,
    title = 'Delegate' .. format.place(lines),
    options = request.options.delegate,
    send = function(asked, sent)
      local params =
        { workspace = workspace, instruction = asked.text, location = lines and lines(), agent = asked.agent }
      params.plan, params.attempts, params.attachments = asked.plan, asked.attempts, asked.attachments
      M.start('squadls/tasks/delegate', params, sent, function(task)
        if not task.question then
          notify.info(('Delegated task %s'):format(task.id))
        end
      end)
    end,
  }, text)
end

---Has the squad review the user's uncommitted changes.
---@param text string
function M.review(text)
  M.start('squadls/tasks/review', { workspace = project.workspace(), instruction = text }, nil, function(task)
    notify.info(('Task %s reviews your changes'):format(task.id))
  end)
end

---Opens what matters most about a task now.
---@param task squadls.Task
function M.show(task)
  if task.question then
    require('squadls.question').answer(task)
  elseif #task.files > 0 and not tasks.is_active(task) then
    require('squadls.review').open(task)
  else
    require('squadls.views.log').open(task)
  end
end

---Sends text, and with it the task's comments, as one revision. An accepted task is followed up by a new one.
---@param task squadls.Task
---@param text string?
---@param lines squadls.Lines?
function M.revise(task, text, lines)
  if task.conversation then
    return require('squadls.views.chat').ask(text, lines, task)
  end
  local verb = task.state == 'accepted' and 'Follow up' or 'Revise'
  local function revised(next)
    require('squadls.review').close(task.id)
    if next.id == task.id then
      return notify.info(('Task %s is being revised'):format(task.id))
    elseif vim.b.squadls_view == task.id .. '/log' then
      view.close(vim.api.nvim_get_current_buf())
      require('squadls.views.log').open(next)
    end
    notify.info(('Task %s follows up %s'):format(next.id, task.id))
  end
  box.compose({
    key = 'revise ' .. task.id,
    title = ('%s%s: %s'):format(verb, task.comments and ' with your comments' or '', task.title),
    task = task,
    options = request.options.message,
    optional = task.comments ~= nil,
    send = function(asked, sent)
      M.start('squadls/tasks/revise', request.message(task, asked, lines), sent, revised)
    end,
  }, text)
end

---@param task squadls.Task
---@param asked squadls.Request
---@param lines squadls.Lines?
---@param sent squadls.Sent
function M.tell(task, asked, lines, sent)
  M.start('squadls/tasks/steer', request.message(task, asked, lines), sent, function(steered)
    notify.info(('Task %s has your message'):format(steered.id))
  end)
end

---Sends a message to the agents at work on a task.
---@param task squadls.Task
---@param text string?
---@param lines squadls.Lines?
function M.steer(task, text, lines)
  box.compose({
    key = 'steer ' .. task.id,
    title = 'Steer: ' .. task.title,
    task = task,
    options = request.options.message,
    send = function(asked, sent)
      M.tell(task, asked, lines, sent)
    end,
  }, text)
end

---Makes another of a task's attempts its change.
---@param task squadls.Task
---@param attempt integer
function M.take(task, attempt)
  M.start('squadls/tasks/take', { workspace = task.workspace, id = task.id, attempt = attempt }, nil, function()
    require('squadls.review').close(task.id)
    notify.info(('Task %s goes on with attempt %d'):format(task.id, attempt))
  end)
end

---@param task squadls.Task
function M.cancel(task)
  server.request('squadls/tasks/cancel', { id = task.id }, function()
    notify.info(('Cancelled task %s; its work so far is kept'):format(task.id))
  end)
end

---@param task squadls.Task
---@param force boolean? Do not ask first.
function M.discard(task, force)
  local function discard()
    server.request('squadls/tasks/discard', { id = task.id }, function(discarded)
      local stays = vim.iter(discarded.warnings):find(function(warning)
        return warning.kind == 'stays'
      end)
      notify.whole(('Discarded task %s%s'):format(task.id, stays and '; ' .. stays.message or ''))
    end)
  end
  if force then
    discard()
  else
    prompt.confirm(('Discard task %s: %s'):format(task.id, task.title), 'Discard it', discard)
  end
end

---@param task squadls.Task
function M.revert(task)
  server.request('squadls/tasks/revert', { id = task.id })
end

---@param task squadls.Task
function M.restore(task)
  prompt.confirm(
    ('Undo what you rejected and edited in task %s'):format(task.id),
    "Restore the squad's change",
    function()
      server.request('squadls/tasks/restore', { id = task.id })
    end
  )
end

---For a key, which is too easily pressed to publish anything by itself.
---@param task squadls.Task
function M.offer_pr(task)
  prompt.confirm(('Push task %s to GitHub'):format(task.id), 'Open a pull request', function()
    M.pr(task)
  end)
end

---@param task squadls.Task
function M.pr(task)
  notify.info(('Pushing task %s…'):format(task.id))
  server.request('squadls/tasks/pr', { id = task.id }, function(result)
    notify.info((result.pullRequest.draft and 'Draft: ' or 'Pull request: ') .. result.pullRequest.url)
  end)
end

return M
