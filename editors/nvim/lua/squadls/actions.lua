-- Starting tasks and deciding on them, for commands and keys alike.
local drafts = require('squadls.drafts')
local model = require('squadls.model')
local notes = require('squadls.review.notes')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')
local prompt = require('squadls.ui.prompt')
local request = require('squadls.request')
local server = require('squadls.server')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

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

---@type table<string, squadls.Option[]>
M.options = { delegate = { 'plan', 'attempts=', 'file=' }, message = { 'file=' } }

---Like drafts.compose, for text that may start with options. The draft keeps those too.
---@param draft squadls.Draft
---@param options squadls.Option[]
---@param send fun(asked: squadls.Request, sent: fun())
local function compose(draft, options, send)
  drafts.compose(draft, function(typed, sent)
    local asked = request.parse(typed, options)
    if asked and asked.text == '' and not draft.optional then
      drafts.set(draft.key, vim.trim(typed) .. ' ') -- The prompt goes on after the options.
      compose({ key = draft.key, prompt = draft.prompt }, options, send)
    elseif asked then
      send(asked, sent)
    end
  end)
end

---@param text string?
---@param location lsp.Location?
function M.delegate(text, location)
  local workspace = project.workspace()
  local draft = { key = 'delegate ' .. workspace, prompt = 'Delegate', text = text }
  compose(draft, M.options.delegate, function(asked, sent)
    local params = { workspace = workspace, instruction = asked.text, location = location }
    params.plan, params.attempts, params.attachments = asked.plan, asked.attempts, asked.attachments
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
  compose({ key = 'ask ' .. workspace, prompt = 'Ask', text = text }, M.options.message, function(asked, sent)
    local params = { workspace = workspace, prompt = asked.text, location = location, attachments = asked.attachments }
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

---Sends text and the comments from the review back as one revision. An accepted task is followed up by a new one.
---@param task squadls.Task
---@param text string?
function M.revise(task, text)
  if task.conversation then
    return M.ask(text, nil, task)
  end
  local comments = notes.comments(task.id)
  local verb = task.state == 'accepted' and 'Follow up' or 'Revise'
  local label = #comments > 0 and verb .. ' with your comments, and anything more' or verb
  local draft = { key = 'revise ' .. task.id, prompt = label, text = text, optional = #comments > 0 }
  compose(draft, M.options.message, function(asked, sent)
    local params = { workspace = task.workspace, id = task.id, text = asked.text, comments = comments }
    params.attachments = asked.attachments
    start('squadls/tasks/revise', params, function(revised)
      sent()
      notes.drop(task.id, comments)
      require('squadls.review').close(task.id)
      if revised.id == task.id then
        return notify.info(('Task %s is being revised'):format(task.id))
      elseif vim.b.squadls_view == task.id .. '/log' then
        view.close(vim.api.nvim_get_current_buf())
        require('squadls.views.log').open(revised)
      end
      notify.info(('Task %s follows up %s'):format(revised.id, task.id))
    end)
  end)
end

---Sends a message to the agents at work on a task.
---@param task squadls.Task
---@param text string?
---@param location lsp.Location? Lines to attach.
function M.steer(task, text, location)
  compose({ key = 'steer ' .. task.id, prompt = 'Steer', text = text }, M.options.message, function(asked, sent)
    local params = { workspace = task.workspace, id = task.id, text = asked.text }
    params.attachments = location and vim.list_extend({ location }, asked.attachments or {}) or asked.attachments
    start('squadls/tasks/steer', params, function(steered)
      sent()
      notify.info(('Task %s has your message'):format(steered.id))
    end)
  end)
end

---Makes another of a task's attempts its change.
---@param task squadls.Task
---@param attempt integer
function M.take(task, attempt)
  start('squadls/tasks/take', { workspace = task.workspace, id = task.id, attempt = attempt }, function()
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
