-- Starting tasks and deciding on them, for commands and keys alike.
local drafts = require('squadls.drafts')
local model = require('squadls.model')
local notes = require('squadls.review.notes')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')
local prompt = require('squadls.ui.prompt')
local server = require('squadls.server')
local tasks = require('squadls.tasks')

local M = {}

---Sends a request that sets agents to work. If they lack a model, the user picks one first.
---@param method string
---@param params table
---@param started fun(task: squadls.Task)
local function start(method, params, started)
  local function adopt(task)
    started(tasks.adopt(task))
  end
  server.request(method, params, adopt, function(failure)
    if failure.kind ~= 'no_model' then
      return notify.error(failure.message)
    end
    model.choose(params.workspace, failure.message, function()
      server.request(method, params, adopt)
    end)
  end)
end

---@param text string?
---@param location lsp.Location?
function M.delegate(text, location)
  local workspace = project.workspace()
  drafts.compose({ key = 'delegate ' .. workspace, prompt = 'Delegate', text = text }, function(instruction, sent)
    local params = { workspace = workspace, instruction = instruction, location = location }
    start('squadls/tasks/delegate', params, function(task)
      sent()
      if not vim.tbl_get(tasks.find(task.id) or {}, 'question') then
        notify.info(('Delegated task %s'):format(task.id))
      end
    end)
  end)
end

---@param text string?
---@param location lsp.Location?
---@param conversation squadls.Task? The one to go on with.
function M.ask(text, location, conversation)
  local workspace = conversation and conversation.workspace or project.workspace()
  drafts.compose({ key = 'ask ' .. workspace, prompt = 'Ask', text = text }, function(question, sent)
    local params = { workspace = workspace, prompt = question, location = location }
    params.id = conversation and conversation.id
    start('squadls/ask', params, function(task)
      sent()
      require('squadls.views.log').open(task)
    end)
  end)
end

---Has the squad review the user's uncommitted changes.
---@param text string
function M.review(text)
  start('squadls/tasks/review', { workspace = project.workspace(), instruction = text }, function(task)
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

---@class squadls.Acceptance
---@field paths? string[]
---@field hunks? { path: string, index: integer }[]
---@field force? boolean
---@field markers? boolean

---@param task squadls.Task
---@param acceptance? squadls.Acceptance All of the task, by default.
function M.accept(task, acceptance)
  local function send(version, force)
    local params = vim.tbl_extend('force', acceptance or {}, { id = task.id, version = version, force = force })
    server.request('squadls/tasks/accept', params)
  end
  local review = require('squadls.review').of(task.id)
  local state = (tasks.find(task.id) or task).state
  if acceptance and acceptance.force or not vim.list_contains({ 'vetoed', 'failed', 'cancelled' }, state) then
    return send(review and review.diff.version)
  end
  -- The version is fixed before the question, since a revision may land while that is open.
  local function override(diff)
    prompt.confirm(('Task %s is not approved: %s'):format(task.id, state), 'Override and accept', function()
      send(diff.version, true)
    end)
  end
  if review then
    override(review.diff)
  else
    server.request('squadls/tasks/diff', { id = task.id }, override)
  end
end

---Sends text and the comments from the review back as one revision.
---@param task squadls.Task
---@param text string?
function M.revise(task, text)
  if task.conversation then
    return M.ask(text, nil, task)
  end
  local comments = notes.comments(task.id)
  local label = #comments > 0 and 'Revise with your comments, and anything more' or 'Revise'
  local draft = { key = 'revise ' .. task.id, prompt = label, text = text, optional = #comments > 0 }
  drafts.compose(draft, function(instruction, sent)
    local params = { workspace = task.workspace, id = task.id, text = instruction, comments = comments }
    start('squadls/tasks/revise', params, function()
      sent()
      notes.drop(task.id, comments)
      require('squadls.review').close(task.id)
      notify.info(('Task %s is being revised'):format(task.id))
    end)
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
    server.request('squadls/tasks/discard', { id = task.id }, function()
      notify.info(('Discarded task %s'):format(task.id))
    end)
  end
  if force then
    discard()
  else
    prompt.confirm(('Discard task %s: %s'):format(task.id, task.instruction), 'Discard it', discard)
  end
end

---@param task squadls.Task
function M.revert(task)
  server.request('squadls/tasks/revert', { id = task.id })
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
